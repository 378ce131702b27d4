<script lang="ts">
  import { onMount, untrack } from 'svelte'
  import { wordFor } from '../../shared/model/run'
  import { layOut, limitTextOf } from '../../shared/points'
  import { REPORTED } from '../../shared/reported'
  import { count } from '../../shared/words'
  import { theme } from '../core/ambient.svelte'
  import Status from '../ui/Status.svelte'
  import Outcome from './Outcome.svelte'
  import { createChart, redraw, type SweepChart } from './chart'
  import { digits, labelled, type Plot } from './readings'

  /** `complete` says that its step ran to its end. A `when` may have left some points out. */
  let { plot, simulated, complete }: { plot: Plot; simulated: boolean; complete: boolean } = $props()

  let canvas: HTMLCanvasElement
  let chart = $state.raw<SweepChart>()
  let listed = $state(false)
  const { taken, failed, missing } = $derived(plot)
  const limit = $derived(plot.points[0] && limitTextOf(plot.points[0]))
  const marginal = $derived(plot.points.some((point) => point.marginal))
  const latest = $derived(plot.points.at(-1))

  onMount(() => {
    const created = createChart(canvas, () => plot)
    chart = created
    return () => created.destroy()
  })

  $effect(() => {
    void [taken, theme()]
    if (chart)
      redraw(
        chart,
        untrack(() => plot),
      )
  })
</script>

<figure class="framed stack tight figures">
  <figcaption class="row apart small">
    <span>
      <strong>{plot.name}</strong>
      <span class="muted">· {limit ? `Limit ${limit}` : 'No limit'}{latest?.reported ? ` · ${REPORTED}` : ''}</span>
    </span>
    {#if failed || missing}
      <Status value={failed ? 'FAIL' : 'INCONCLUSIVE'} />
    {:else if taken < plot.sweep.points && !complete}
      {#if latest}<strong>{digits(latest)} {plot.unit}</strong>{/if}
    {:else if latest}
      <Outcome word={wordFor(latest)} {simulated} {marginal} />
    {/if}
  </figcaption>
  <div class="plot" role="img" aria-label="Chart of {plot.name} against {layOut(plot.sweep, plot.points).axis.name}">
    <canvas bind:this={canvas}></canvas>
  </div>
  <details class="small" bind:open={listed}>
    <summary>
      {taken} of {count(plot.sweep.points, 'point')}{failed ? `, ${failed} outside the limit` : ''}{missing
        ? `, ${missing} with no reading`
        : ''}
    </summary>
    {#if listed}
      {#if plot.points.length < taken}<p class="muted">A selection. All are listed when the run has ended.</p>{/if}
      <table>
        <thead>
          <tr>
            {#each plot.sweep.axes as { name, unit }, at (at)}<th>{labelled(name, unit)}</th>{/each}
            <th>{labelled(plot.name, plot.unit)}</th>
            <th>Verdict</th>
          </tr>
        </thead>
        <tbody>
          {#each plot.points as reading, row (row)}
            <tr>
              {#each reading.point?.at ?? [] as setting, at (at)}<td>{setting}</td>{/each}
              <td>{digits(reading)}</td>
              <td>
                <Outcome word={wordFor(reading)} marginal={reading.marginal} {simulated} />
                {#if reading.limitFormula}<span class="muted">{reading.limit?.text}</span>{/if}
                {#if reading.value === null}{reading.reason}{/if}
              </td>
            </tr>
          {/each}
        </tbody>
      </table>
    {/if}
  </details>
</figure>

<style>
  .plot {
    position: relative;
    height: 15rem;
  }
</style>
