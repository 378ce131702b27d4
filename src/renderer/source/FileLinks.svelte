<script lang="ts">
  import { app } from '../core/state.svelte'
  import { Query } from '../core/task.svelte'
  import SourceLink from './SourceLink.svelte'

  let { files }: { files: string[] } = $props()

  const subject = $derived(JSON.stringify(files))
  const altered = new Query(() => app.call('evidence.altered', { files: JSON.parse(subject) as string[] }))
</script>

<span class="row">
  {#each files as file, at (at)}
    {const found = $derived(altered.value?.find((each) => each.file === file))}
    <span>
      <SourceLink source={{ file }} />
      {#if found}
        <strong class="small wrong" title="It is not as {found.record} signed it">
          {found.missing ? 'MISSING' : 'ALTERED'}
        </strong>
      {/if}
    </span>
  {/each}
</span>
