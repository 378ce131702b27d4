<script lang="ts">
  import { app } from '../core/state.svelte'
  import { Query } from '../core/task.svelte'
  import AlteredNotice from '../source/AlteredNotice.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'

  let { file }: { file: string } = $props()

  const query = new Query(() => app.call('workspace.file', { path: file }))
  const image = $derived(query.value)
</script>

<AlteredNotice files={[file]} />
<FailureNotice failure={query.failure} />
{#if image?.kind === 'image'}
  <img src="data:{image.type};base64,{image.base64}" alt="The instrument's screen, {file.split('/').at(-1)}" />
{/if}

<style>
  img {
    max-width: 100%;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
</style>
