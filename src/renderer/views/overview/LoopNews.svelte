<!-- Why the loop waits, or how it came to a halt. -->
<script lang="ts">
  import type { WorkspaceState } from '../../../shared/api'
  import { nav } from '../../core/navigation.svelte'
  import Reason from '../loop/Reason.svelte'
  import { loopNews } from './loop-news'
  import { nextThing } from './next'

  let workspace: WorkspaceState = $props()

  const news = $derived(loopNews(workspace))
  /** Whether the card below already leads to where the operator has to go. */
  const isNext = $derived(workspace.loop.run?.status === 'waiting' || nextThing(workspace).action?.to === 'loop')
</script>

{#snippet go()}<button onclick={() => nav.go('Loop')}>Go to the loop</button>{/snippet}

{#if news && workspace.loop.run}
  <Reason run={workspace.loop.run} title={news.title} actions={isNext ? undefined : go} />
{/if}
