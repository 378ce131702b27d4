<script lang="ts">
  import ShieldCheck from '@lucide/svelte/icons/shield-check'
  import type { GateState, Verification } from '../../../shared/model/gate'
  import { dateTime } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Merge from './Merge.svelte'
  import Problems from './Problems.svelte'
  import Removal from './Removal.svelte'

  let { gate }: { gate: GateState } = $props()

  const task = new Task()
  let result = $state.raw<(Verification & { at: string }) | null>(null)
  let dialog = $state<'merge' | 'removal' | null>(null)

  function onclose(): void {
    dialog = null
    void task.run(verify)
  }

  async function verify(): Promise<void> {
    result = null
    result = { ...(await app.call('ledger.verify', {})), at: new Date().toISOString() }
  }
</script>

<section class="card stack" aria-label="Verification">
  <div class="row">
    <div class="grow">
      <p>Every approval, refusal, write and piece of evidence is chained and signed by this station.</p>
      <p class="small muted">Station key <code>{gate.station}</code></p>
    </div>
    <button class="primary large" disabled={task.busy} onclick={() => task.run(verify)}>
      <ShieldCheck size={18} />Verify
    </button>
  </div>
  <FailureNotice failure={task.failure} />
  {#if result}
    <Notice
      alert
      tone={result.ok ? 'info' : 'bad'}
      title={result.ok ? 'The ledger and its evidence are intact.' : 'Verification failed.'}
    >
      <p class="small">
        Checked on {dateTime(result.at)}. Entries: {result.entries}. Records and artifacts: {result.evidence}.
      </p>
      {#if result.keys.length}<p class="small">Signed by <code>{result.keys.join(', ')}</code></p>{/if}
      <Problems problems={result.problems} />
      {#each result.notes as note, at (at)}<p class="small">{note}</p>{/each}
    </Notice>
    {#if result.mergeDue || result.missing.length}
      <div class="row">
        {#if result.mergeDue}<button onclick={() => (dialog = 'merge')}>Merge histories…</button>{/if}
        {#if result.missing.length}<button onclick={() => (dialog = 'removal')}>Sign for a removal…</button>{/if}
      </div>
    {/if}
  {/if}
</section>

{#if dialog === 'merge'}<Merge {onclose} />{/if}
{#if dialog === 'removal' && result}<Removal missing={result.missing} {onclose} />{/if}
