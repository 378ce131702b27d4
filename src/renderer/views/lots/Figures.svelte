<script lang="ts">
  import { describeCounts, lotTitle, percent } from '../../../shared/lot-figures'
  import type { Lot } from '../../../shared/model/lot'
  import { app } from '../../core/state.svelte'
  import Notes from '../../ui/Notes.svelte'
  import Tabs from '../../ui/Tabs.svelte'
  import Tag from '../../ui/Tag.svelte'
  import ExportDialog from '../evidence/ExportDialog.svelte'
  import Histogram from './Histogram.svelte'
  import Units from './Units.svelte'

  let { lot, readings = $bindable() }: { lot: Lot; readings: Lot['readings'] } = $props()

  let exporting = $state(false)
</script>

<div class="halves">
  <section class="card stack" aria-label="Yield">
    <div class="row">
      <h2 class="clip">{lotTitle(lot)}</h2>
      {#if lot.simulated}<Tag tone="sim">simulation, no real units</Tag>{/if}
      <span class="grow"></span>
      {#if lot.name !== null}<button onclick={() => (exporting = true)}>Export…</button>{/if}
    </div>
    <dl class="tiles figures">
      <div>
        <dt>Units</dt>
        <dd>{lot.unitCount}</dd>
      </div>
      <div>
        <dt>Yield</dt>
        <dd>{percent(lot.yield)}</dd>
      </div>
      <div>
        <dt>First-pass yield</dt>
        <dd>{percent(lot.firstPassYield)}</dd>
      </div>
    </dl>
    <div class="small">
      <p>{describeCounts(lot)}.</p>
      {#each lot.variants as each (each.variant)}
        <p>
          <strong>{each.variant ?? 'No variant'}:</strong>
          yield {percent(each.yield)} of {each.units}, first-pass {percent(each.firstPassYield)}
        </p>
      {/each}
    </div>
    <Notes notes={lot.notes} />
  </section>
  <section class="card stack" aria-label="Failures by cause">
    <h2>Failures by cause</h2>
    {#if lot.causes.length}
      <table class="small figures">
        <thead><tr><th>Cause</th><th>Step</th><th class="units">Units</th><th>Not passed since</th></tr></thead>
        <tbody>
          {#each lot.causes as { cause, step, units, notPassed }, at (at)}
            <tr>
              <th scope="row">{cause}</th>
              <td>{step}</td>
              <td class="nowrap">
                <span class="bar" style:width="{(75 * units) / (lot.causes[0]?.units ?? 1)}%"></span>
                {units}
              </td>
              <td>{notPassed}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    {:else}
      <p class="muted">No unit has fallen short.</p>
    {/if}
  </section>
</div>

{#if lot.measurements.length}
  <div class="row">
    <h2 class="grow">Measurements</h2>
    <span class="small muted">Of a unit that was tested again, use its</span>
    <Tabs
      label="Readings"
      options={['last', 'first'] as const}
      value={readings}
      textOf={(which) => `${which} reading`}
      onpick={(which) => (readings = which)}
    />
  </div>
  <div class="halves">
    {#each lot.measurements as found, at (at)}<Histogram {found} />{/each}
  </div>
{/if}
{#if lot.units.length}<Units {lot} />{/if}
{#if exporting && lot.name !== null}
  <ExportDialog
    runs={app.project?.runs ?? []}
    scope={{ of: 'lot', name: lot.name }}
    onclose={() => (exporting = false)}
  />
{/if}

<style>
  .halves {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr));
    gap: 1rem;
  }
  .tiles {
    display: flex;
    gap: 2.5rem;
  }
  dt {
    color: var(--muted);
    font-size: var(--text-s);
  }
  dd {
    font-size: 1.75rem;
    font-weight: 600;
    line-height: 1.2;
  }
  .units {
    width: 28%;
  }
  .bar {
    display: inline-block;
    height: 0.7rem;
    background: var(--series-3);
  }
</style>
