<!-- An attempt's captures, one at a time, since a sweep may take hundreds. -->
<script lang="ts">
  import type { Attempt } from '../../shared/model/run'
  import SeriesChart from './SeriesChart.svelte'
  import { isTaking } from './taking'

  let { attempt }: { attempt: Attempt } = $props()

  let chosen = $state<string | null>(null)
  const capture = $derived(attempt.captures.find(({ source }) => source === chosen) ?? attempt.captures.at(-1))
</script>

{#if capture}
  <div class={['framed stack tight captures', { trace: capture.trace }]}>
    {#if attempt.captures.length > 1}
      <select aria-label="Capture" bind:value={() => capture.source, (source) => (chosen = source)}>
        {#each attempt.captures as { source, trace }, at (source)}
          <option value={source}>
            {trace ? 'Trace' : 'Capture'}
            {at + 1} of {attempt.captures.length}{trace ? `: ${trace}` : ''}
          </option>
        {/each}
      </select>
    {/if}
    <SeriesChart sources={[{ source: capture.source }]} live={isTaking(attempt, capture)} />
    {#if capture.trace}
      <p class="small muted">Trace of {capture.trace}. Time counts from the trigger.</p>
    {:else if !isTaking(attempt, capture)}
      <p class="small muted">A channel's reading is its sample nearest to its limit, or its mean if it has none.</p>
    {/if}
  </div>
{/if}

<style>
  .captures {
    --lane-height: 6rem;
  }
  .trace {
    --lane-height: 10rem;
  }
  select {
    align-self: flex-start;
  }
</style>
