<!-- The cells of a place's row that say how it went. -->
<script lang="ts">
  import type { PlaceRun } from '../../../shared/model/places'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import { doubtOf } from '../../run/doubt'
  import PlaceStatus from '../../run/PlaceStatus.svelte'
  import { isMarginal } from '../../run/steps'
  import Status from '../../ui/Status.svelte'

  let { at }: { at: PlaceRun } = $props()

  // Only the whole run says whether its PASS passes the unit.
  const passed = $derived(at.verdict === 'PASS' ? at.run : null)
  const query = new Query(async () => (passed ? app.call('run.read', { id: passed }) : null))
  const run = $derived(query.value?.id === passed ? query.value : null)
  const doubt = $derived(run ? doubtOf(run) : query.failure?.message)
</script>

<td class="state">
  {#if doubt}
    <Status value="INCONCLUSIVE" simulated={at.simulated} />
  {:else if run}
    <Status value="PASS" simulated={at.simulated} marginal={run.steps.some(isMarginal)} />
  {:else}
    <PlaceStatus run={passed ? { ...at, verdict: null } : at} />
  {/if}
</td>
<td class="state"><Status value={at.bench} /></td>
<td class="small detail">{doubt} {at.detail}</td>

<style>
  /* As wide as the longest word, so that the columns keep still. */
  .state {
    min-width: 10.25rem;
  }

  .detail {
    width: 100%;
    white-space: normal;
  }
</style>
