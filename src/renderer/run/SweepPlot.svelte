<script lang="ts">
  import { onMount, untrack } from 'svelte'
  import { theme } from '../core/ambient.svelte'
  import { count } from '../core/format'
  import Status from '../ui/Status.svelte'
  import { createChart, redraw, type SweepChart } from './chart'
  import { digits, labelled, type Plot } from './readings'

  let { plot, simulated }: { plot: Plot; simulated: boolean } = $props()

  let canvas: HTMLCanvasElement
  let chart = $state.raw<SweepChart>()
  let listed = $state(false)
  const taken = $derived(plot.points.length)
  const limit = $derived(plot.points[0]?.limit)
  const failed = $derived(plot.points.filter(({ verdict }) => verdict === 'FAIL').length)
  const missing = $derived(plot.points.filter(({ verdict }) => verdict === 'INCONCLUSIVE').length)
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

<figure class="stack tight figures">
  <figcaption class="row apart small">
    <span><strong>{plot.name}</strong> <span class="muted">· {limit ? `Limit ${limit.text}` : 'No limit'}</span></span>
    {#if failed || missing}
      <Status value={failed ? 'FAIL' : 'INCONCLUSIVE'} />
    {:else if taken < plot.sweep.points}
      {#if latest}<strong>{digits(latest)} {plot.unit}</strong>{/if}
    {:else if limit}
      <Status value="PASS" {simulated} {marginal} />
    {/if}
  </figcaption>
  <div class="plot" role="img" aria-label="Chart of {plot.name} against {plot.sweep.axes.at(-1)?.name}">
    <canvas bind:this={canvas}></canvas>
  </div>
  <details class="small" bind:open={listed}>
    <summary>
      {taken} of {count(plot.sweep.points, 'point')}{failed ? `, ${failed} outside the limit` : ''}{missing
        ? `, ${missing} with no reading`
        : ''}
    </summary>
    {#if listed}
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
                {#if reading.limit || reading.verdict !== 'PASS'}
                  <Status value={reading.verdict} marginal={reading.marginal} {simulated} />
                {/if}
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
  figure {
    padding: 0.7rem 0.9rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  .plot {
    position: relative;
    height: 15rem;
  }
</style>
