<script lang="ts">
  import { untrack } from 'svelte'
  import type { WorkspaceState } from '../../../shared/api'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Candidate from './Candidate.svelte'
  import LastApproval from './LastApproval.svelte'

  let { project, gate, run }: WorkspaceState = $props()

  let asked = $state(0)
  const candidate = $derived(gate.candidate)
  const approvalState = $derived(`${gate.grant?.id} ${gate.grant?.status === 'revoked'}`)
  const query = new Query(async () => {
    void [asked, approvalState]
    const approvalId = untrack(() => gate.grant?.id)
    return { approvalId, review: await app.call('gate.review', {}) }
  })
  const review = $derived(query.value?.review ?? null)
  const approvalId = $derived(query.value?.approvalId)
  const outdated = $derived(review !== null && review.candidate !== candidate)

  // A candidate under review is never replaced while the operator reads it. Otherwise the view follows the workspace.
  $effect(() => {
    void candidate
    untrack(() => {
      if (query.failure || (outdated && review?.candidate === gate.grant?.candidate)) asked++
    })
  })
</script>

<div class="view">
  {#if outdated && review?.candidate !== gate.grant?.candidate}
    <div class="outdated">
      <Notice alert tone="warn" title="The workspace changed while you were reviewing it.">
        What is shown is no longer the candidate, and cannot be approved.
        {#snippet actions()}<button onclick={() => asked++}>Show the new candidate</button>{/snippet}
      </Notice>
    </div>
  {/if}
  {#if review}
    {#key `${review.candidate} ${approvalId}`}
      <Candidate {review} {project} {gate} {run} {approvalId} {outdated} onrefresh={() => asked++} />
    {/key}
  {:else}
    <h1>Review</h1>
    {#if !query.failure}
      <p class="muted" role="status">Reading the candidate…</p>
    {:else}
      {#if gate.failure}
        <p>There is no candidate to review until the fault shown above is fixed.</p>
      {:else}
        <FailureNotice failure={query.failure} />
        <div><button onclick={() => asked++}>Try again</button></div>
      {/if}
      {#if gate.grant}<LastApproval approval={gate.grant} {project} {run} />{/if}
    {/if}
  {/if}
</div>

<style>
  .outdated {
    position: sticky;
    top: 0;
    z-index: 1;
  }
</style>
