<!-- Where a long run is, what it last read, and how long it still needs. -->
<script lang="ts">
  import { besideLimit } from '../../shared/beside-limit'
  import type { Run } from '../../shared/model/run'
  import { describeLeft, progressOf } from '../../shared/progress'
  import { nowMs } from '../core/ambient.svelte'
  import { capitalise } from '../core/format'
  import Status from '../ui/Status.svelte'
  import { digits } from './readings'

  /** A wait that is shorter than this is over before it could be read. */
  const LONG_MS = 5000

  let { run }: { run: Run } = $props()
  const progress = $derived(progressOf(run, nowMs()))
</script>

{#if progress && (progress.point || (!run.prompt && (run.progress?.leftMs ?? 0) >= LONG_MS))}
  <div class="stack tight figures" role="group" aria-label="Progress">
    <div class="row apart">
      {#if progress.point}<strong class="point">{progress.point}</strong>{/if}
      {#if progress.leftMs !== null}<span>{capitalise(describeLeft(progress.leftMs))}</span>{/if}
    </div>
    {#if progress.point && run.progress}
      <progress value={run.progress.number - 1} max={run.progress.points} aria-label="Points done"></progress>
      <div class="row latest">
        {#each progress.latest.map(besideLimit) as reading (reading.name)}
          <span>
            <span class="muted">{reading.name}</span>
            <strong>{digits(reading)} {reading.value === null ? '' : reading.unit}</strong>
            {#if reading.verdict !== 'PASS'}<Status value={reading.verdict} />{/if}
          </span>
        {/each}
      </div>
    {/if}
  </div>
{/if}

<style>
  .point {
    font-size: var(--text-l);
  }
  .latest {
    column-gap: 1.5rem;
  }
  progress {
    width: 100%;
  }
</style>
