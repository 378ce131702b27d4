<script lang="ts">
  import type { Review } from '../../../shared/model/gate'
  import { shortHash } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import DiffView from '../../ui/DiffView.svelte'
  import Tag from '../../ui/Tag.svelte'

  /** Up to this many changes are shown expanded. */
  const FEW = 5
  const PAGE = 200

  let { review }: { review: Review } = $props()
  let shown = $state(PAGE)
  const opened = $state<Record<string, boolean>>({})
  const isOpen = (path: string): boolean => opened[path] ?? (review.previous !== null && review.changes.length <= FEW)
</script>

<section class="card stack" aria-label="Changes">
  <p class="muted">
    {#if !review.previous}
      Nothing has been approved here before, so all of the candidate is new.
    {:else}
      {review.changes.length ? 'Changed' : 'Nothing has changed'} since <code>{shortHash(review.previous)}</code> was approved.
    {/if}
  </p>
  {#each review.changes.slice(0, shown) as { path, kind } (path)}
    <details bind:open={() => isOpen(path), (open) => (opened[path] = open)}>
      <summary><code>{path}</code> <Tag>{kind}</Tag></summary>
      {#if isOpen(path)}<DiffView {path} fetch={() => app.call('gate.diff', { path })} />{/if}
    </details>
  {/each}
  {#if review.changes.length > shown}
    <div><button onclick={() => (shown += PAGE)}>Show more ({review.changes.length - shown} left)</button></div>
  {/if}
</section>
