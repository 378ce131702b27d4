<script lang="ts">
  import type { PlaceRuns } from '../../../shared/model/places'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import PlaceStatus from '../../run/PlaceStatus.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Status from '../../ui/Status.svelte'
  import { choice } from '../lots/choice.svelte'

  let { runs }: { runs: PlaceRuns } = $props()
  const task = new Task()

  function showLot(): void {
    choice.lot = runs.lot
    nav.go('Lots')
  }
</script>

<section class="card stack" aria-label="Runs">
  <div class="row apart">
    <h2>{runs.ended ? 'The last validation' : 'Validation under way'}</h2>
    <button class="link" onclick={showLot}>Lot {runs.lot}</button>
  </div>
  <table class="steady nowrap">
    <thead>
      <tr>
        {#each ['Place', 'Unit', 'Result', 'Bench', 'Detail'] as title (title)}<th scope="col">{title}</th>{/each}
        <th scope="col"><span class="unseen">Actions</span></th>
      </tr>
    </thead>
    <tbody>
      {#each runs.runs as each (each.place)}
        {const { place, run, status } = $derived(each)}
        <tr>
          <th scope="row">{place}</th>
          <td class="mono">{each.serial}</td>
          <td class="state"><PlaceStatus run={each} /></td>
          <td class="state"><Status value={each.bench} /></td>
          <td class="small detail">{each.detail}</td>
          <td>
            {#if status === 'waiting' || status === 'running'}
              <button onclick={() => task.add(() => app.call('places.stop', { place }))}>Stop {place}</button>
            {:else if status === 'ended' && run}
              <button class="link" aria-label="See the run at {place}" onclick={() => nav.showEvidence({ run })}>
                See the run
              </button>
            {/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  <FailureNotice failure={task.failure} />
</section>

<style>
  /* As wide as the longest word, so that the columns keep still. */
  .state {
    min-width: 10.25rem;
  }
  .detail {
    width: 100%;
    white-space: normal;
  }
  td:last-child {
    padding-right: 0;
    text-align: right;
  }
</style>
