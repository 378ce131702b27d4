<script lang="ts">
  import { besideLimit } from '../../shared/beside-limit'
  import type { Attempt } from '../../shared/model/run'
  import { isTest, worstFirst } from '../../shared/reported'
  import { count } from '../../shared/words'
  import Captures from '../series/Captures.svelte'
  import FileLinks from '../source/FileLinks.svelte'
  import Tag from '../ui/Tag.svelte'
  import Reading from './Reading.svelte'
  import { plotsOf, withPrefix } from './readings'
  import Screenshots from './Screenshots.svelte'
  import SweepPlot from './SweepPlot.svelte'
  import Tests from './Tests.svelte'

  let { attempt, simulated }: { attempt: Attempt; simulated: boolean } = $props()

  const OUTCOMES = {
    ran: '',
    confirmed: 'Confirmed by the operator.',
    failed: 'Marked as failed by the operator.',
    skipped: 'Skipped.',
    'not-applicable': 'Not applicable.',
    unattended: 'Nobody was there to confirm it.',
    interrupted: 'Interrupted.',
  }
  let showAll = $state(false)
  /** A command may report more than fits on a screen. */
  const PAGE = 24
  let most = $state(PAGE)
  const tests = $derived(attempt.measurements.filter(isTest))
  const alone = $derived(attempt.measurements.filter((each) => !each.point && !isTest(each)))
  const left = $derived(new Set(worstFirst(alone.filter(({ reported }) => reported)).slice(most)))
  const readings = $derived(
    alone
      .filter((each) => !left.has(each))
      .map(besideLimit)
      .map(withPrefix),
  )
  const plots = $derived(plotsOf(attempt))
  const judged = $derived(
    plots.filter(({ points }) => points.some(({ limit, verdict }) => limit || verdict !== 'PASS')),
  )
  const wanted = $derived(showAll || !judged.length ? plots : judged)
  const shown = $derived(wanted.filter((plot, at) => at < most || !plot.sweep.reported || plot.failed))
  const unshown = $derived(left.size + wanted.length - shown.length)
  const said = $derived(`${attempt.outcome ? OUTCOMES[attempt.outcome] : ''} ${attempt.reason ?? ''}`.trim())
</script>

{#if said}<p class={{ muted: attempt.verdict === 'PASS' || attempt.outcome === 'not-applicable' }}>{said}</p>{/if}
{#if tests.length}<Tests {tests} {simulated} running={attempt.verdict === null} />{/if}
{#if readings.length}
  <div class="readings">
    {#each readings as reading, at (at)}<Reading {reading} {simulated} />{/each}
  </div>
{/if}
<Captures {attempt} />
<Screenshots files={attempt.artifacts} />
{#if plots.length}
  <div class="plots">
    {#each shown as plot (plot.key)}<SweepPlot {plot} {simulated} complete={attempt.verdict === 'PASS'} />{/each}
  </div>
  {#if !showAll && judged.length && judged.length < plots.length}
    <p class="small">
      <button class="link" onclick={() => (showAll = true)}>
        Show {count(plots.length - judged.length, 'more chart')} with no limit
      </button>
    </p>
  {/if}
{/if}
{#if unshown}
  <p class="small">
    <button class="link" onclick={() => (most += 4 * PAGE)}>Show more of the {count(unshown, 'other reading')}</button>
  </p>
{/if}
{#each attempt.leases.filter(({ confined }) => !confined) as { command }, at (at)}
  <p class="small"><Tag tone="warn">unconfined</Tag> <code>{command}</code></p>
{/each}
{#each attempt.notes as note, at (at)}<p><span class="muted">Note:</span> {note}</p>{/each}
{#if attempt.artifacts.length}<FileLinks files={attempt.artifacts} />{/if}
{#if attempt.log.length}
  <details class="small">
    <summary class="muted">What was done</summary>
    <pre>{attempt.log.join('\n')}</pre>
  </details>
{/if}

<style>
  .readings,
  .plots {
    display: grid;
    gap: 0.75rem;
  }
  .readings {
    grid-template-columns: repeat(auto-fill, minmax(min(19rem, 100%), 1fr));
  }
  .plots {
    grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr));
    align-items: start;
  }
</style>
