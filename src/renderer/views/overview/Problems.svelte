<script lang="ts">
  import OctagonAlert from '@lucide/svelte/icons/octagon-alert'
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert'
  import type { Problem } from '../../../shared/model/workspace'
  import SourceLink from '../../source/SourceLink.svelte'

  const FIRST = 6

  let { problems, omitted }: { problems: Problem[]; omitted: number } = $props()
  let all = $state(false)
  const sorted = $derived(problems.toSorted((a, b) => a.severity.localeCompare(b.severity)))
</script>

<section class="card stack" aria-label="Problems">
  <h2>Problems{problems.length ? ` (${problems.length + omitted})` : ''}</h2>
  {#each all ? sorted : sorted.slice(0, FIRST) as problem, at (at)}
    <div class="problem small {problem.severity}">
      {#if problem.severity === 'error'}<OctagonAlert size={16} />{:else}<TriangleAlert size={16} />{/if}
      <p class="grow">
        <span class="unseen">{problem.severity}:</span>
        {problem.message}
        <SourceLink source={problem} />
      </p>
    </div>
  {:else}
    <p class="small muted">None found: the links, ids and statuses agree.</p>
  {/each}
  {#if !all && sorted.length > FIRST}<div>
      <button onclick={() => (all = true)}>Show {omitted ? 'the first' : 'all'} {sorted.length}</button>
    </div>{/if}
  {#if all && omitted}<p class="small muted">
      There are {omitted} more of these kinds. <code>benchgate check</code> lists them all.
    </p>{/if}
</section>

<style>
  .problem {
    display: flex;
    gap: 0.5rem;
  }
  .problem :global(svg) {
    margin-top: 2px;
    color: var(--warn);
  }
  .error :global(svg) {
    color: var(--bad);
  }
</style>
