<script lang="ts">
  import type { Variants } from '../../../shared/model/lot'

  let { variants }: { variants: Variants } = $props()
</script>

<section class="card stack" aria-label="Variants">
  <h2>Variants</h2>
  <p class="small muted">Each run names one. The approval covers them all.</p>
  <table class="small">
    <thead>
      <tr>
        <th>Step</th>
        <th>What differs</th>
        {#each variants.names as name (name)}<th>{name}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each variants.differences as { step, what, values }, at (at)}
        <tr>
          <td>{step}</td>
          <th scope="row">{what}</th>
          {#each values as value, column (column)}<td>{value}</td>{/each}
        </tr>
      {/each}
    </tbody>
  </table>
</section>
