<script lang="ts">
  import type { Verification } from '../../../shared/model/gate'
  import type { MergeResult } from '../../../shared/model/history'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Problems from './Problems.svelte'

  let { onclose }: { onclose: () => void } = $props()

  const task = new Task()
  let done = $state.raw<(MergeResult & { verification: Verification }) | null>(null)
  const waiting = $derived(app.gate?.history.others.filter(({ standing }) => standing === 'unmerged') ?? [])

  async function merge(name: string): Promise<void> {
    const merged = await app.call('history.merge', { operator: name })
    done = { ...merged, verification: await app.call('ledger.verify', {}) }
  }
</script>

<Dialog title="Merge histories" {onclose}>
  {#if done}
    {#if done.verification.ok && done.conflicts.length === 0}
      <Notice alert tone="info" title={done.changed ? 'Merged and verified.' : 'There was nothing to merge.'}>
        {#if done.changed}Add and commit the result with git.{/if}
      </Notice>
    {:else}
      <Notice alert tone="warn" title="This is left for you.">
        {#each done.conflicts as conflict, at (at)}<p>{conflict.message} <SourceLink source={conflict} /></p>{/each}
        <Problems problems={done.verification.problems} />
      </Notice>
    {/if}
    <ul class="anywhere">
      {#each done.keys as key (key)}<li>The results signed by <code>{key}</code> now count.</li>{/each}
      {#each done.renumbered as { from, to } (to)}<li>One of the records named {from} is now {to}.</li>{/each}
      {#each done.restored as name, at (at)}<li>Brought back {name}.</li>{/each}
      {#each done.settled as file, at (at)}<li>Settled {file}.</li>{/each}
    </ul>
    <div><button class="primary" onclick={onclose}>Done</button></div>
  {:else}
    <p>
      Every record and run of each bench is kept. Records that share an id are renumbered under this station's
      signature, and those that this checkout lacks are brought back. No approval is taken over, and nothing is
      committed.
    </p>
    {#each waiting as { key, runs, notPassed }, at (at)}
      <Notice tone="warn" title="The results of another station will count.">
        <p>Key <code>{key}</code></p>
        <p>Runs: {runs}. Not passed: {notPassed}. Compare the key with the one in that bench's Ledger view.</p>
      </Notice>
    {/each}
    <FailureNotice failure={task.failure} />
    <div>
      <button class="primary" data-initial disabled={task.busy} onclick={() => task.run(() => operator.sign(merge))}>
        Merge
      </button>
    </div>
  {/if}
</Dialog>
