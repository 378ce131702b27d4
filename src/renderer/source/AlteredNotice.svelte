<!-- Stands above whatever is drawn from files. It shows nothing while they are as they were signed. -->
<script lang="ts">
  import { baseName } from '../core/format'
  import { app } from '../core/state.svelte'
  import { Query } from '../core/task.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Notice from '../ui/Notice.svelte'

  let { files }: { files: string[] } = $props()

  /** A parent may create an equal list on each change, so the list is compared by value. */
  const subject = $derived(JSON.stringify(files))
  const query = new Query(async () => ({
    subject,
    altered: await app.call('evidence.altered', { files: JSON.parse(subject) as string[] }),
  }))
  const found = $derived(query.value?.subject === subject ? query.value.altered : null)
  const altered = $derived(found ?? [])

  /** A day's capture takes many seconds to check, and silence would say that it is as it was signed. */
  const SLOW_MS = 2000
  let slow = $state(false)
  $effect(() => {
    slow = false
    if (found || query.failure) return
    const timer = setTimeout(() => (slow = true), SLOW_MS)
    return () => clearTimeout(timer)
  })
</script>

<FailureNotice failure={query.failure} />
{#if slow}
  <p class="small muted">Still checking whether this has changed since it was signed…</p>
{/if}
{#if altered.length}
  <Notice alert tone="bad" title="Altered: this is not the evidence that was signed.">
    {#each altered as { file, record, missing } (file)}
      <p title={file}>{baseName(file)} {missing ? 'has been removed' : 'has changed'} since {record} signed it.</p>
    {/each}
    <p>Put back the file that was signed, from git or a backup.</p>
  </Notice>
{/if}
