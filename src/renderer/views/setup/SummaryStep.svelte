<script lang="ts">
  import { PATTERNS } from '../../../shared/model/loop'
  import { count } from '../../../shared/words'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import { AGENT_NAMES, PATTERN_USES } from '../loop/words'
  import type { Draft } from './draft.svelte'

  const AGENT_CHOICES = { ...AGENT_NAMES, command: 'Another command' }

  interface Props {
    root: string
    draft: Draft
    busy: boolean
    onback: () => void
    onskip: () => void
    onfinish: () => void
  }
  let { root, draft, busy, onback, onskip, onfinish }: Props = $props()
  const preview = new Query(() =>
    app.call('setup.preview', { ...draft.request(root), references: draft.references.map(({ name }) => name) }),
  )
  const plan = $derived(preview.value)
  const lists = $derived(plan && { Facts: plan.facts, Assumptions: plan.assumptions, Unknowns: plan.unknowns })
  const pattern = $derived(draft.pattern ?? 'sequential')
  const focus = (element: HTMLElement): void => element.focus()
</script>

<FailureNotice failure={preview.failure} />
{#if plan && lists}
  <div class="lists">
    {#each Object.entries(lists) as [title, lines] (title)}
      <section class="card stack tight" aria-label={title}>
        <h3>{title}</h3>
        <ul class="small">
          {#each lines as line, at (at)}<li>{line}</li>{:else}<li class="muted">None</li>{/each}
        </ul>
      </section>
    {/each}
  </div>
  <fieldset class="stack" disabled={busy}>
    {#if plan.written.includes('loop.yaml')}
      <div class="lists fields">
        <label class="field">
          <span>Test command</span>
          <input
            class="mono"
            placeholder={plan.gates.test ?? 'None yet'}
            maxlength="2000"
            bind:value={draft.testCommand}
          />
        </label>
        <label class="field">
          <span>Pattern</span>
          <select bind:value={() => pattern, (value) => (draft.pattern = value)}>
            {#each PATTERNS as name (name)}<option>{name}</option>{/each}
          </select>
        </label>
        <label class="field">
          <span>Agent</span>
          <select bind:value={draft.agent}>
            <option value={undefined}>Choose later</option>
            {#each Object.entries(AGENT_CHOICES) as [value, words] (value)}<option {value}>{words}</option>{/each}
          </select>
        </label>
        {#if draft.agent === 'command'}
          <label class="field">
            <span>Agent command</span>
            <input
              class="mono"
              placeholder="Prompt on standard input"
              maxlength="2000"
              bind:value={draft.agentCommand}
            />
          </label>
        {/if}
      </div>
      {#if pattern !== 'sequential'}<p class="small muted">{PATTERN_USES[pattern]}</p>{/if}
    {/if}
    {#if plan.refiner || !draft.refine}
      <label class="check">
        <input type="checkbox" bind:checked={draft.refine} />
        <span>
          Run <code>{plan.refiner ?? 'the agent'}</code> once now, on a copy, to refine the spec and the harness
        </span>
      </label>
    {/if}
    <label class="check">
      <input type="checkbox" bind:checked={draft.github} />Add GitHub files: a CI workflow, templates and labels
    </label>
  </fieldset>
  <details class="small">
    <summary>{count(plan.written.length, 'file')} to write and commit in {root}</summary>
    <p class="muted">{plan.written.join(', ')}</p>
  </details>
  {#if plan.kept.length}<p class="small">Kept as they are: {plan.kept.join(', ')}</p>{/if}
  {#each plan.notes as note, at (at)}<Notice tone="info">{note}</Notice>{/each}
{/if}
<div class="row">
  <button disabled={busy} onclick={onback}>Back</button>
  <p class="grow muted small" role="status">
    {#if busy}{plan?.refiner ? 'The agent is refining the documents. It can take some minutes.' : 'Setting up…'}{/if}
  </p>
  {#if busy && plan?.refiner}<button onclick={onskip}>Skip refining</button>{/if}
  {#if plan}<button class="primary" aria-disabled={busy} onclick={onfinish} {@attach focus}>
      {plan.written.length ? 'Set up' : 'Open'}
    </button>{/if}
</div>

<style>
  .lists {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: 0.75rem;
  }
  .fields {
    grid-template-columns: repeat(auto-fit, minmax(12rem, 1fr));
  }
  .card {
    padding: 0.75rem 1rem;
  }
  ul {
    display: grid;
    gap: 0.3rem;
    padding-left: 1.1rem;
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
</style>
