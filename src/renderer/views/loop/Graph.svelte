<!-- The work units, each to the right of all that it needs. -->
<script lang="ts">
  import type { WorkUnit } from '../../../shared/model/wide'
  import Notice from '../../ui/Notice.svelte'
  import Tag from '../../ui/Tag.svelte'
  import type { BoardProps } from './boards'
  import { describeUnit } from './words'

  let { run, onpick }: BoardProps = $props()

  const [WIDTH, HEIGHT, ACROSS, DOWN] = [200, 68, 252, 84]

  const units = $derived(run.units ?? [])
  const positions = $derived.by(() => {
    const rows: number[] = []
    const position = ({ id, layer }: WorkUnit): [string, { x: number; y: number }] => {
      rows[layer] = (rows[layer] ?? 0) + 1
      return [id, { x: layer * ACROSS, y: (rows[layer] - 1) * DOWN }]
    }
    return new Map(units.map(position))
  })
  const positionOf = (id: string): { x: number; y: number } => positions.get(id) ?? { x: 0, y: 0 }
  const width = $derived(Math.max(0, ...[...positions.values()].map(({ x }) => x + WIDTH)))
  const height = $derived(Math.max(0, ...[...positions.values()].map(({ y }) => y + HEIGHT)))
  let picked = $state<string>()
  const unit = $derived(
    units.find(({ id }) => id === picked) ?? units.find(({ status }) => status !== 'landed') ?? units[0],
  )

  function edge(need: string, id: string): string {
    const [from, to] = [positionOf(need), positionOf(id)]
    const [x, y, endY] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2]
    return `M${x} ${y}C${x + 30} ${y} ${to.x - 30} ${endY} ${to.x} ${endY}l-6 -4m6 4l-6 4`
  }
</script>

{#if unit}
  <div class="columns grow">
    <section class="card scroll" aria-label="Graph">
      <div class="graph" style:width="{width}px" style:height="{height}px">
        <svg {width} {height} aria-hidden="true">
          {#each units as { id, needs } (id)}
            {#each needs as need, at (at)}<path
                d={edge(need, id)}
                class={{ near: id === unit.id || need === unit.id }}
              />{/each}
          {/each}
        </svg>
        {#each units as each (each.id)}
          <button
            class={each.status}
            aria-pressed={each === unit}
            style:left="{positionOf(each.id).x}px"
            style:top="{positionOf(each.id).y}px"
            style:width="{WIDTH}px"
            style:height="{HEIGHT}px"
            onclick={() => (picked = each.id)}
          >
            <span class="clip">{each.title}</span>
            <span class="small muted clip">{describeUnit(each, run)}</span>
          </button>
        {/each}
      </div>
    </section>
    <section class="card stack scroll" aria-label="Unit">
      <h2>{unit.title} <Tag>{unit.size}</Tag></h2>
      <p class="words">{unit.task}</p>
      <p class="small muted">Needs: {unit.needs.join(', ') || 'nothing'}</p>
      {#if unit.iteration}<div>
          <button onclick={() => onpick(unit.iteration ?? 1)}>Transcript and changes</button>
        </div>{/if}
      {#each unit.evictions as { branch, diagnosis }, at (branch)}
        <Notice tone={unit.status === 'landed' ? 'info' : 'warn'} title="Pass {at + 1} was evicted">
          <p class="small words">Kept on <code>{branch}</code></p>
          <p class="small words mono">{diagnosis}</p>
        </Notice>
      {/each}
    </section>
  </div>
{:else}
  <p class="card muted">The graph appears here once the work has been divided into units.</p>
{/if}

<style>
  .columns {
    grid-template-rows: minmax(0, 1fr);
    align-items: stretch;
    min-height: 0;
  }
  .graph {
    position: relative;
  }
  path {
    fill: none;
    stroke: var(--line-strong);
  }
  .near {
    stroke: var(--accent);
    stroke-width: 2;
  }
  .graph button {
    position: absolute;
    display: grid;
    align-content: center;
    justify-content: stretch;
    gap: 0;
    text-align: left;
  }
  .waiting {
    border-style: dashed;
  }
  .working,
  .queued {
    background: var(--accent-soft);
  }
  .evicted {
    background: var(--warn-soft);
  }
  .failed {
    border-color: var(--bad);
    background: var(--bad-soft);
  }
  .graph [aria-pressed='true'] {
    box-shadow: 0 0 0 2px var(--accent);
  }
  .words {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
