<script lang="ts">
  import { describeDistribution, figuresOf, HISTOGRAM, histogramOf } from '../../../shared/lot-figures'
  import type { Distribution } from '../../../shared/model/lot'
  import { labelled } from '../../run/readings'
  import Tag from '../../ui/Tag.svelte'

  let { found }: { found: Distribution } = $props()

  const { width, height, base } = HISTOGRAM
  const { bars, limits, ticks } = $derived(histogramOf(found))
</script>

<section class="card stack tight" aria-label="{found.name}, {describeDistribution(found)}">
  <div class="row">
    <h3>{labelled(found.name, found.unit)}</h3>
    <span class="small muted grow">{describeDistribution(found)}</span>
    {#if found.failed}<Tag tone="warn">{found.failed} failed</Tag>{/if}
  </div>
  <svg viewBox="0 0 {width} {height}" role="img" aria-label="Histogram. {bars.map(({ label }) => label).join('; ')}">
    {#each bars as bar, at (at)}
      <g>
        <title>{bar.label}</title>
        <rect x={bar.x} y={bar.y} width={bar.width} height={bar.height} />
        <rect class="failed" x={bar.x} y={bar.y} width={bar.width} height={bar.failedHeight} />
        <text x={bar.x + bar.width / 2} y={bar.y - 3} text-anchor="middle">{bar.count}</text>
      </g>
    {/each}
    <line x1="0" x2={width} y1={base} y2={base} />
    {#each ticks as { x, label } (x)}
      <line x1={x} x2={x} y1={base} y2={base + 4} />
      <text {x} y={base + 15} text-anchor="middle">{label}</text>
    {/each}
    {#each limits as { x, label, anchor } (label)}
      <line class="limit" x1={x} x2={x} y1="2" y2={base} />
      <text x={x + (anchor === 'end' ? -4 : 4)} y="11" text-anchor={anchor}>{label}</text>
    {/each}
  </svg>
  <dl class="row apart small figures">
    {#each figuresOf(found) as [name, text] (name)}
      <div>
        <dt class="muted">{name}</dt>
        <dd>{text}</dd>
      </div>
    {/each}
  </dl>
  {#each found.notes as note, at (at)}<p class="small muted">{note}</p>{/each}
</section>

<style>
  svg {
    width: 100%;
  }
  rect {
    fill: var(--series-0);
  }
  .failed {
    fill: var(--bad);
  }
  line {
    stroke: var(--line-strong);
  }
  .limit {
    stroke: var(--text);
    stroke-dasharray: 4 3;
  }
  text {
    fill: var(--muted);
    font-size: 10px;
  }
  dd {
    font-weight: 600;
  }
</style>
