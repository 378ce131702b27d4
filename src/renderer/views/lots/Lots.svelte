<script lang="ts">
  import { untrack } from 'svelte'
  import type { WorkspaceState } from '../../../shared/api'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import ShutdownSteps from '../../run/ShutdownSteps.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Walk from '../procedure/Walk.svelte'
  import { choice } from './choice.svelte'
  import Figures from './Figures.svelte'
  import Station from './Station.svelte'
  import UnitResult from './UnitResult.svelte'

  const UNITS_LISTED = 200

  let { project, gate, bench, run, lease }: WorkspaceState = $props()

  let readings = $state<'first' | 'last'>('last')
  const newest = $derived(project.runs[0]?.id)
  const lots = new Query(() => (void newest, app.call('lots.list', {})))
  const name = $derived(choice.lot ?? lots.value?.[0]?.name ?? '')
  const listed = $derived(lots.value?.find((each) => (each.name ?? '') === name.trim()))
  const figures = new Query(async () => {
    if (!listed) return null
    const simulated = listed.units === 0 && untrack(() => bench.simulated)
    return app.call('lots.read', { lot: listed.name, simulated, readings, units: UNITS_LISTED })
  })
  const underWay = $derived(run && run.status !== 'ended' ? run : null)
  const last = $derived(run?.procedure === 'validation' && !run.rehearsal ? run : null)
  const entered = $derived(choice.entered)
  const waiting = $derived(
    entered && entered.after === run?.id ? (entered.starting ? 'Starting…' : 'Not tested') : null,
  )
  const cutShort = $derived(last?.ending && last.ending.cause !== 'completed' && last.shutdown.length > 0 && !waiting)

  $effect(() => {
    if (entered && !entered.starting && !waiting) choice.entered = null
  })

  function onentered(starting: boolean): void {
    choice.entered = { after: choice.entered?.starting ? choice.entered.after : app.run?.id, starting }
  }
</script>

<div class="view fixed">
  {#if !underWay}<h1 class="unseen">Lots</h1>{/if}
  <div class="top">
    <Station
      {project}
      {underWay}
      approval={gate.grant}
      lots={lots.value}
      bind:lot={() => name, (typed) => (choice.lot = typed)}
      bind:variant={choice.variant}
      {onentered}
    />
    <UnitResult run={waiting ? null : last} idle={waiting ?? 'Ready'} {bench} lot={figures.value} />
  </div>
  {#if underWay}
    {#key underWay.id}<Walk run={underWay} {project} {bench} {lease} approval={gate.grant} />{/key}
  {:else}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="stack loose scroll" role="group" aria-label="Figures" tabindex="0">
      {#if cutShort}
        <Notice tone="warn" title="The run ended before its shutdown:"><ShutdownSteps /></Notice>
      {/if}
      <FailureNotice failure={lots.failure ?? figures.failure} />
      {#if figures.value}
        <Figures lot={figures.value} bind:readings />
      {:else if lots.value && !listed}
        <p class="muted">
          {name.trim() ? `Lot ${name.trim()} has no units yet.` : 'Name a lot.'} Scan a serial number, or type it and press
          Enter, to test a unit. The yield, the failures and the histograms will be shown here.
        </p>
      {/if}
    </div>
  {/if}
</div>

<style>
  .top {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 8fr) minmax(0, 5fr);
    gap: 1rem;
  }
  @media (max-width: 700px) {
    .top {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
