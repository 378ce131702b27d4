<script lang="ts">
  import { APPROVAL_STATUS_NAMES, type ApprovalView, CLASSES, type Review } from '../../../shared/model/gate'
  import type { ProjectState } from '../../../shared/model/project'
  import { shortHash } from '../../core/format'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Foreseen from './Foreseen.svelte'
  import Gated from './Gated.svelte'
  import ApprovalTerms from './ApprovalTerms.svelte'
  import Leases from './Leases.svelte'
  import MoreTerms from './MoreTerms.svelte'
  import Sections from './Sections.svelte'
  import { type Terms, termsOf } from './terms.svelte'
  import UnitPicker from './UnitPicker.svelte'

  interface Props {
    review: Review
    terms: Terms
    project: ProjectState
    last: ApprovalView | null
    outdated: boolean
    onrefresh: () => void
  }
  let { review, terms, project, last, outdated, onrefresh }: Props = $props()

  const MEANINGS = {
    read: 'take readings',
    write: 'change settings',
    actuate: 'switch and move',
    raw: 'bytes outside the profile',
  }

  const task = new Task()
  const renewing = $derived(review.renewable && last !== null && last.status !== 'live' && !terms.amending)
  const unpicked = $derived(terms.unpicked(review))
  const dropped = $derived(last ? terms.dropped(last, review) : [])
  const lacking = $derived(review.needs.classes.filter((name) => !terms.classes.includes(name)))
  const standing = $derived(terms.standing && !terms.leases)
  const incomplete = $derived(
    !terms.classes.length || unpicked.length > 0 || (terms.offered.length > 0 && !terms.sections.length),
  )
  const blocked = $derived(task.busy || outdated)

  // Each action captures the terms on screen before it waits for the operator's name.
  function approve(): void {
    const request = terms.request(review)
    void task.run(() => operator.sign((name) => app.call('gate.approve', { ...request, operator: name })))
  }

  function renew(): void {
    const { candidate } = review
    void task.run(() => operator.sign((name) => app.call('gate.renew', { candidate, operator: name })))
  }
</script>

<section class="card stack" aria-label="Approval">
  <h2>{renewing ? 'Renew the approval' : 'Approve for the bench'}</h2>
  {#each review.cautions as caution, at (at)}<div class="small"><Notice tone="warn">{caution}</Notice></div>{/each}
  {#each review.requests as text, at (at)}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="small framed asked" tabindex="0">
      <strong>Asked of you:</strong>
      {#if project.humanRequest && text !== app.loop?.request?.text}
        <Markdown {text} file={project.humanRequest.source.file} />
      {:else}
        <span>{text}</span>
      {/if}
    </div>
  {/each}
  {#if renewing && last && review.renewal}
    <p class="small">{APPROVAL_STATUS_NAMES[last.status]}. Renewing approves this candidate on the same terms:</p>
    <ApprovalTerms approval={review.renewal} sections={project.sections} />
    {#if last.leases}<Leases {review} />{:else if last.gated}<Gated {review} standing={last.standing} />{/if}
    <Foreseen terms={termsOf(review.renewal, review)} />
    <FailureNotice failure={task.failure} />
    <button class="primary large" disabled={blocked} onclick={renew}>
      Renew for <code>{shortHash(review.candidate)}</code>
    </button>
    <button class="quiet" onclick={() => (terms.amending = true)}>Approve on other terms</button>
  {:else}
    {#if terms.news.length}
      <div class="small">
        <Notice tone="warn" title="The candidate has changed.">
          {#each terms.news as line, at (at)}<p>{line}</p>{/each}
        </Notice>
      </div>
    {/if}
    {#if review.forLoop}
      <p class="small">
        The loop is ready to run the validation, and to fix its code if that fails. For that it needs agents, gated
        commands, and an approval that stands through code changes.
      </p>
    {/if}
    {#each review.devices as { name, choices } (name)}
      {#if choices && terms.devices.includes(name)}<UnitPicker {name} {choices} {terms} {onrefresh} />{/if}
    {/each}
    <fieldset class="stack tight">
      <legend>Allow Benchgate to</legend>
      {#each CLASSES as name (name)}
        <label class="check">
          <input type="checkbox" value={name} bind:group={terms.classes} />
          <span>{name} <span class="small muted">{MEANINGS[name]}</span></span>
        </label>
      {/each}
      <label class="check">
        <input
          type="checkbox"
          disabled={terms.leases}
          bind:checked={() => terms.gated || terms.leases, (on) => (terms.gated = on)}
        />
        <span>gated commands <span class="small muted">own code, limited</span></span>
      </label>
      <label class="check">
        <input type="checkbox" bind:checked={terms.leases} />
        <span>leases <span class="small muted">own code, not limited</span></span>
      </label>
      <label class="check">
        <input type="checkbox" bind:checked={terms.agents} />
        <span>agents <span class="small muted">let an agent use this approval</span></span>
      </label>
    </fieldset>
    {#if terms.gated && (!terms.leases || review.needs.gated)}<Gated {review} {standing} />{/if}
    {#if terms.leases}<Leases {review} />
    {:else if terms.gated && review.needs.leases}<p class="small">Commands that are not gated will be refused.</p>
    {:else if !terms.gated && (review.needs.leases || review.needs.gated)}<p class="small">
        The project's commands will be refused.
      </p>{/if}
    {#if lacking.length}<p class="small">Steps that need {lacking.join(' or ')} will be refused.</p>{/if}
    <Sections {terms} />
    <MoreTerms {review} {terms} />
    <Foreseen echo terms={terms.request(review)} />
    {#if dropped.length}<p class="small">
        <strong>Not kept from the last approval:</strong>
        {dropped.join('; ')}.
      </p>{/if}
    {#if standing}<p class="small"><strong>Also allowed:</strong> stands through code changes.</p>{/if}
    {#if unpicked.length}<p class="small">Pick a unit for {unpicked.join(', ')} first.</p>{/if}
    <FailureNotice failure={task.failure} />
    <button class="primary large" disabled={blocked || incomplete} onclick={approve}>
      Approve <code>{shortHash(review.candidate)}</code>
    </button>
  {/if}
</section>

<style>
  .asked {
    max-height: 11rem;
    padding: 0.4rem 0.6rem;
    overflow-y: auto;
    background: var(--sunken);
  }

  .check .muted {
    margin-left: 0.3rem;
  }

  .asked > span {
    white-space: pre-wrap;
  }
</style>
