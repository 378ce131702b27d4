<script lang="ts">
  import CornerLeftUp from '@lucide/svelte/icons/corner-left-up'
  import Folder from '@lucide/svelte/icons/folder'
  import { app } from '../core/state.svelte'
  import { Query } from '../core/task.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'

  let { onchoose, action = 'Open' }: { onchoose: (path: string) => void; action?: string } = $props()
  let at = $state<string>()
  const listing = new Query(() => app.call('desk.folders', { path: at }))
  let typed = $state<string>()
  const path = $derived(typed ?? listing.value?.path ?? '')

  function enter(folder: string | undefined): void {
    at = folder
    typed = undefined
  }

  function onsubmit(): void {
    // Windows' "Copy as path" adds the quotes.
    onchoose(path.trim().replace(/^"(.*)"$/, '$1'))
  }
</script>

<form class="row" {onsubmit}>
  <input class="grow mono" aria-label="Folder path" required bind:value={() => path, (text) => (typed = text)} />
  <button class="primary">{action}</button>
</form>
<FailureNotice failure={listing.failure} />
<ul class="bare scroll" aria-label="Folders">
  {#if listing.value?.parent || listing.failure}
    <li>
      <button class="item" onclick={() => enter(listing.value?.parent ?? undefined)}>
        <CornerLeftUp size={16} />{listing.failure ? 'Home' : 'Up one folder'}
      </button>
    </li>
  {/if}
  {#each listing.value?.folders ?? [] as folder (folder.path)}
    <li><button class="item" onclick={() => enter(folder.path)}><Folder size={16} />{folder.name}</button></li>
  {/each}
</ul>

<style>
  ul {
    height: 15rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
</style>
