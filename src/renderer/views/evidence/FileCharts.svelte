<script lang="ts">
  import { baseName } from '../../core/format'
  import FileChart from './FileChart.svelte'

  let { files }: { files: string[] } = $props()
  let picked = $state<string>()
  const source = $derived(picked && files.includes(picked) ? picked : files[0])
</script>

{#if source}
  <section class="card stack rigid" aria-label="Charts">
    {#if files.length > 1}
      <select aria-label="File to chart" bind:value={() => source, (file) => (picked = file)}>
        {#each files as file (file)}<option value={file}>{baseName(file)}</option>{/each}
      </select>
    {/if}
    {#key source}<FileChart {source} />{/key}
  </section>
{/if}

<style>
  select {
    align-self: start;
  }
</style>
