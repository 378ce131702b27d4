<!-- All that a sign-off vouches for, and the report as it will stand. -->
<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { shortHash } from '../../core/format'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Weakened from '../../ui/Weakened.svelte'
  import { typedReasons as reasons } from './reasons.svelte'

  let { project, candidate, onclose }: { project: ProjectState; candidate: string; onclose: () => void } = $props()

  const task = new Task()
  const accepted = $state<Record<string, boolean>>({})
  const claimed = $derived(project.signOff.claimed)
  const open = $derived(project.signOff.findings.filter(({ setAside }) => !setAside))
  const given = (): { finding: string; reason: string }[] =>
    open.flatMap(({ id }) => (reasons[id]?.trim() ? { finding: id, reason: reasons[id] } : []))
  /** The report follows a reason when its field is left, and not at each key. */
  let setAside = $state.raw(given())
  const revision = $derived(`${project.records.revision} ${project.runCount}`)
  const preview = new Query(
    () => (
      void revision,
      app.call('project.previewSignOff', { candidate, operator: app.desk?.operator || 'You', setAside })
    ),
  )
  const complete = $derived(given().length === open.length && claimed.every((id) => accepted[id]))

  function useForRest(reason: string): void {
    for (const { id } of open) reasons[id] = reasons[id]?.trim() || reason
    setAside = given()
  }

  function signOff(): void {
    const shown = { candidate, accept: claimed.filter((id) => accepted[id]), setAside: given() }
    void task.run(() =>
      operator.sign((name) => app.call('project.signOff', { ...shown, operator: name }).then(onclose)),
    )
  }
</script>

<Dialog title="Sign off candidate {shortHash(candidate)}" wide {onclose}>
  {#if open.length}
    <fieldset class="stack tight">
      <legend>
        <strong>Not everything passed.</strong> Say why each of these does not stand against the candidate:
      </legend>
      {#each open as { id, text, evidence }, at (id)}
        <label class="field">
          <span>{text} {evidence.join(', ')}</span>
          <input
            bind:value={reasons[id]}
            maxlength="10000"
            onchange={() => (setAside = given())}
            data-initial={at === 0 || undefined}
          />
        </label>
        {#if reasons[id]?.trim() && given().length < open.length}
          <div>
            <button class="link small" onclick={() => useForRest(reasons[id] ?? '')}>
              Use this reason for the rest
            </button>
          </div>
        {/if}
      {/each}
    </fieldset>
  {/if}
  <FailureNotice failure={preview.failure} />
  {#if preview.value}
    {const { rows, limitations, weakened, cautions, calibration, report, request } = $derived(preview.value)}
    <Weakened {weakened} />
    {#each [...cautions, ...calibration] as text, at (at)}<Notice tone="warn" title={text} />{/each}
    <table aria-label="What is signed">
      <thead><tr><th>ID</th><th>Criterion</th><th>Readings</th><th>PASS is</th></tr></thead>
      <tbody>
        {#each rows as { id, criterion, basis, readings, evidence }, at (at)}
          <tr>
            <th scope="row" class="nowrap">{id}</th>
            <td><Markdown inline text={criterion} file="STATE.md" /></td>
            <td>
              {#each readings as reading, at (at)}<p>{reading}</p>{:else}<span class="muted">None</span>{/each}
            </td>
            <td>
              {#if claimed.includes(id)}
                <label class="check"><input type="checkbox" bind:checked={accepted[id]} />Accept {id} as claimed</label>
              {:else}
                {basis} <span class="muted">{evidence.join(', ')}</span>
              {/if}
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
    {#if limitations.length}
      <ul class="small" aria-label="Limitations">
        {#each limitations as text, at (at)}<li>{text}</li>{/each}
      </ul>
    {/if}
    {#if report.olderThanRun}
      <Notice tone="warn" title="The report is older than the run.">
        Read it for what is no longer true. If you sign it as it is, the result says that it was written before.
      </Notice>
    {/if}
    {#if request}<p class="small muted">
        Signing off closes the project's request to you. The record keeps its words.
      </p>{/if}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <article class="card scroll" aria-label="The report as it will stand" tabindex="0">
      <p class="eyebrow">{report.file}, as it will stand</p>
      <Markdown text={report.text} file={report.file} />
    </article>
  {:else if !preview.failure}
    <p class="muted" role="status">Reading the evidence…</p>
  {/if}
  <footer class="stack tight">
    <FailureNotice failure={task.failure} />
    <div class="row">
      <button class="primary large" disabled={task.busy || !complete || !preview.value} onclick={signOff}>
        Sign off
      </button>
      {#if !complete}<span class="muted">
          {given().length < open.length ? 'Give each a reason first.' : 'Accept each claim first.'}
        </span>{/if}
    </div>
  </footer>
</Dialog>

<style>
  article {
    flex: none;
    max-height: 18rem;
  }
  footer {
    position: sticky;
    bottom: -1.25rem;
    margin-bottom: -1.25rem;
    padding: 0.6rem 0 0.9rem;
    background: var(--surface);
  }
</style>
