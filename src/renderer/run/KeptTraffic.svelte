<!-- A file of traffic, as the conversation that it was. -->
<script lang="ts">
  import type { TrafficPage } from '../../shared/model/lease'
  import { app } from '../core/state.svelte'
  import { Query, Task } from '../core/task.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Conversation from './Conversation.svelte'

  let { path }: { path: string } = $props()

  const first = new Query(() => app.call('lease.traffic', { path, skip: 0 }))
  const task = new Task()
  let later = $state.raw<TrafficPage[]>([])
  const pages = $derived(first.value ? [first.value, ...later] : [])
  const rows = $derived(pages.flatMap((page) => page.rows))

  const showMore = (): Promise<void> =>
    task.run(async () => (later = [...later, await app.call('lease.traffic', { path, skip: rows.length })]))
</script>

<FailureNotice failure={first.failure ?? task.failure} />
{#if rows[0]}
  <div class="mono small"><Conversation {rows} startMs={rows[0].atMs} /></div>
{:else if first.value}
  <p class="muted">Nothing was sent or received.</p>
{/if}
{#if pages.at(-1)?.more}<div><button disabled={task.busy} onclick={showMore}>Show more</button></div>{/if}
