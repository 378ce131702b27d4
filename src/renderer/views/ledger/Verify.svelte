<script lang="ts">
  import ShieldCheck from '@lucide/svelte/icons/shield-check'
  import type { GateState, Verification } from '../../../shared/model/gate'
  import { dateTime } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'

  let { gate }: { gate: GateState } = $props()

  const task = new Task()
  let result = $state.raw<(Verification & { at: string }) | null>(null)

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
      {#each result.problems as problem, at (at)}<p>{problem.message} <SourceLink source={problem} /></p>{/each}
      {#each result.notes as note, at (at)}<p class="small">{note}</p>{/each}
      {#if !result.ok}<p>Restore what is named from version control, or repeat the runs that rest on it.</p>{/if}
    </Notice>
  {/if}
</section>
