<script lang="ts">
  import type { WatchState } from '../../shared/model/remote'
  import PlaceStatus from '../run/PlaceStatus.svelte'

  let { runs }: { runs: WatchState['places'] } = $props()
</script>

<section class="card stack tight" aria-label="Places">
  <h2 class="eyebrow">Places</h2>
  {#each runs as run (run.place)}
    <div role="group" aria-label={run.place}>
      <div class="row apart">
        <span><strong>{run.place}</strong> {run.serial === run.place ? '' : run.serial}</span>
        <PlaceStatus {run} />
      </div>
      {#if run.detail}<p class="small muted">{run.detail}</p>{/if}
    </div>
  {/each}
</section>
