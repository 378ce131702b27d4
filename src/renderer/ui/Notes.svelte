<script lang="ts">
  import Notice from './Notice.svelte'

  let { notes }: { notes: string[] } = $props()
</script>

{#if notes.length}
  <Notice tone="info">
    {#each notes as note, at (at)}<p class="small">{note}</p>{/each}
  </Notice>
{/if}
