<!-- The last unit's result, to be read from across the bench. -->
<script lang="ts">
  import { type BenchView, isTroubled } from '../../../shared/model/bench'
  import type { Lot } from '../../../shared/model/lot'
  import type { Run } from '../../../shared/model/run'
  import { unitResultOf } from '../../../shared/model/unit-result'
  import { nav } from '../../core/navigation.svelte'

  /** `idle` is what is shown with no run. */
  let { run, idle, bench, lot }: { run: Run | null; idle: string; bench: BenchView; lot: Lot | null } = $props()

  const ended = $derived(run?.status === 'ended' ? run : null)
  const { verdict: own, doubt, marginal } = $derived(unitResultOf(run))
  const unit = $derived(lot?.units.find((each) => each.run === ended?.id))
  const isCounted = $derived(Boolean(run?.serial) && lot?.name === run?.lot && lot?.simulated === run?.simulated)
  // An earlier failure can stand against a run that passes, which only the lot knows.
  const verdict = $derived(own === 'PASS' && isCounted ? unit?.verdict : own)
  const why = $derived(
    doubt ??
      ended?.recordError ??
      (verdict === 'PASS' ? null : ended?.ending?.cause === 'completed' ? unit?.cause : ended?.ending?.detail),
  )
  const tone = $derived(verdict === 'PASS' && ended?.simulated ? 'sim' : verdict?.toLowerCase())
  const remarks = $derived(
    [
      verdict === 'PASS' && marginal && 'marginal',
      run?.simulated && 'in simulation',
      unit && unit.runs > 1 && `retest, run ${unit.runs}`,
    ].filter(Boolean),
  )
  const isOff = $derived(bench.state !== 'LIVE' && !isTroubled(bench.state))
</script>

<div class={['card result', tone]} role="status" aria-label="Unit result">
  {#if !run}
    <p class="word muted">{idle}</p>
  {:else}
    <p class="clip">
      <strong class="mono">{run.serial ?? (ended ? 'Not counted: no serial number' : 'Unit')}</strong>
      {remarks.length ? ` · ${remarks.join(' · ')}` : ''}
    </p>
    <p class="word">{verdict ?? 'Testing…'}</p>
    {#if why}<p class="small why" title={why}>{why}</p>{/if}
    <p class="small row apart">
      {#if ended && isOff}
        <span>The bench is {bench.state}.</span>
      {:else}
        <strong>{ended ? `The bench is ${bench.state}. ` : ''}Leave the board connected.</strong>
      {/if}
      {#if ended}<button class="link" onclick={() => nav.showProcedure('validation', null)}>See the run</button>{/if}
    </p>
  {/if}
</div>

<style>
  .result {
    display: flex;
    flex-direction: column;
    justify-content: center;
    min-height: 8.5rem;
    padding-block: 0.5rem;
  }
  .word {
    font-size: 2.9rem;
    font-weight: 700;
    line-height: 1.15;
  }
  .why {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
  .link {
    color: inherit;
    text-decoration: underline;
  }
  .pass {
    border-color: var(--good);
    background: var(--good-soft);
    color: var(--good);
  }
  .sim {
    background: var(--sim-soft);
    color: var(--sim);
  }
  .fail {
    border-color: var(--alarm);
    background: var(--alarm);
    color: #fff;
  }
  .inconclusive {
    border-color: var(--warn-line);
    background: var(--caution);
    color: var(--on-caution);
  }
</style>
