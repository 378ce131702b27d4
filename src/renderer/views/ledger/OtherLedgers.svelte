<script lang="ts">
  import type { GateState } from '../../../shared/model/gate'

  const STANDINGS = {
    counts: 'All of it',
    unmerged: 'Only its failures, until you merge',
    damaged: 'Only its failures: it does not verify',
  }

  let { gate }: { gate: GateState } = $props()
</script>

<section class="card stack tight" aria-label="Other ledgers">
  <h2>Other ledgers</h2>
  <table class="small">
    <thead><tr><th>Signed by</th><th>Runs</th><th>Not passed</th><th>What counts</th></tr></thead>
    <tbody>
      {#each gate.history.others as { key, runs, notPassed, standing }, at (at)}
        <tr>
          <td><code>{key}</code>{key === gate.station ? ' (this station, in another folder)' : ''}</td>
          <td class="figures">{runs}</td>
          <td class="figures">{notPassed}</td>
          <td>{STANDINGS[standing]}</td>
        </tr>
      {/each}
    </tbody>
  </table>
</section>
