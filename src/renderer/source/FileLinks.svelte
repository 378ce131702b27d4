<script lang="ts">
  import SourceLink from './SourceLink.svelte'

  let { files }: { files: string[] } = $props()
</script>

<span class="row">
  {#each files as file, at (at)}<SourceLink source={{ file }} />{/each}
</span>
