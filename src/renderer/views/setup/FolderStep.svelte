<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open'
  import type { DeskState } from '../../../shared/api'
  import { app } from '../../core/state.svelte'
  import FolderBrowser from '../../shell/FolderBrowser.svelte'
  import Prompts from './Prompts.svelte'

  let { desk, onchoose }: { desk: DeskState; onchoose: (path: string) => void } = $props()

  async function pick(): Promise<void> {
    const path = await app.call('desk.pick', {})
    if (path) onchoose(path)
  }
</script>

<h3>Where is the project?</h3>
<p class="muted">
  Choose a folder that holds your work, or {desk.nativeDialog ? 'make' : 'type the path of'} a new one. Nothing in it is run
  or overwritten.
</p>
{#if desk.nativeDialog}
  <div><button class="primary large" onclick={pick} data-initial><FolderOpen size={18} />Choose a folder</button></div>
{:else}
  <FolderBrowser {onchoose} action="Next" />
{/if}
<Prompts />
