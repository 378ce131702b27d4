<script lang="ts">
  import Papa from 'papaparse'

  const PAGE = 500

  let { text }: { text: string } = $props()
  let shown = $state(PAGE)
  const [head = [], ...rows] = $derived(Papa.parse<string[]>(text, { skipEmptyLines: true }).data)
</script>

<table class="small figures nowrap">
  <thead>
    <tr>
      {#each head as cell, at (at)}<th>{cell}</th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each rows.slice(0, shown) as row, at (at)}
      <tr>
        {#each row as cell, column (column)}<td>{cell}</td>{/each}
      </tr>
    {/each}
  </tbody>
</table>
{#if rows.length > shown}
  <button onclick={() => (shown += PAGE)}>Show more ({shown} of {rows.length} rows shown)</button>
{/if}
