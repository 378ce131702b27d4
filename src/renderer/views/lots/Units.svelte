<script lang="ts">
  import type { Lot } from '../../../shared/model/lot'
  import { dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import Status from '../../ui/Status.svelte'

  let { lot }: { lot: Lot } = $props()
</script>

<section class="card stack" aria-label="Units">
  <h2>Units</h2>
  <table class="small figures">
    <thead>
      <tr>
        <th>Serial number</th>
        {#if lot.variants.length}<th>Variant</th>{/if}
        <th>Result</th>
        <th>Runs</th>
        <th>Cause</th>
        <th>Last run</th>
      </tr>
    </thead>
    <tbody>
      {#each lot.units as { serial, variant, verdict, runs, cause, run, at, evidence } (serial)}
        <tr>
          <th scope="row" class="mono">{serial}</th>
          {#if lot.variants.length}<td>{variant}</td>{/if}
          <td><Status value={verdict} simulated={lot.simulated} /></td>
          <td>{runs}</td>
          <td>{cause}</td>
          <td class="nowrap">
            {#if evidence.length}
              <button class="link" onclick={() => nav.showEvidence({ run })}>{dateTime(at)}</button>
            {:else}{dateTime(at)}{/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if lot.unitCount > lot.units.length}
    <p class="small muted">These are the last {lot.units.length} of {lot.unitCount}. The export has them all.</p>
  {/if}
</section>
