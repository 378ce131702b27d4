<script lang="ts">
  import { theme } from '../core/ambient.svelte'
  import { labelled } from '../run/readings'
  import { LaneChart } from './lane-chart'
  import { breaks, figure, figureBeside, type Lane, valueAt } from './lanes'
  import type { Span } from './span'

  interface Props {
    lane: Lane
    span: Span
    cursors: number[]
    /** In a gap, the greatest distance at which a cursor still reads a sample. */
    reachS: number
    against?: string
  }
  let { lane, span, cursors, reachS, against = 'time' }: Props = $props()

  let canvas: HTMLCanvasElement
  let chart = $state.raw<LaneChart>()

  $effect(() => {
    void theme()
    const created = new LaneChart(canvas)
    chart = created
    return () => created.destroy()
  })
  $effect(() => chart?.draw(lane, span))
</script>

<section class="lane" aria-label={lane.name}>
  {#each lane.lines as line, at (at)}
    {const shown = (value: number | null): string => (value === null ? 'none' : figureBeside(value, line.limit))}
    <p class="row figures">
      <span class="key" style:background="var(--series-{line.colour})"></span>
      <strong>{labelled(lane.name, lane.unit)}</strong>
      {#if line.label}<span class="muted">{line.label}</span>{/if}
      {#if line.limit}
        <span class="muted">Limit {line.limit.text}</span>
      {:else if lane.lines.some(({ limit }) => limit)}<span class="muted">No limit</span>{/if}
      {#if breaks(line.limit, line.statistics)}<strong class="wrong">Outside the limit</strong>{/if}
      <span class="grow"></span>
      {#if cursors.length}
        {const [a = null, b = null] = $derived(cursors.map((cursor) => valueAt(line, cursor, reachS)))}
        <span class="read">A {shown(a)} · B {shown(b)} · B−A {a === null || b === null ? 'none' : figure(b - a)}</span>
      {/if}
      {#if line.statistics}
        {const { min, max, mean, sd } = $derived(line.statistics)}
        <span class="muted">
          min {shown(min)} · max {shown(max)} · mean {figure(mean)} · sd {Number(sd.toPrecision(3))}
        </span>
      {:else}
        <span class="muted">No samples in view</span>
      {/if}
    </p>
  {/each}
  <div class="plot" role="img" aria-label="Chart of {lane.name} against {against}">
    <canvas bind:this={canvas}></canvas>
  </div>
</section>

<style>
  .lane {
    display: flex;
    flex: 1 0 auto;
    flex-direction: column;
    border-bottom: 1px solid var(--line);
  }
  p {
    z-index: 1;
    gap: 0 0.6rem;
    background: var(--surface);
    font-size: var(--text-s);
  }
  .key {
    width: 0.9rem;
    height: 3px;
  }
  .read {
    color: var(--accent);
    font-weight: 600;
  }
  .plot {
    position: relative;
    flex: 1 0 var(--lane-height, 7.5rem);
    contain: strict;
  }
  canvas {
    position: absolute;
  }
</style>
