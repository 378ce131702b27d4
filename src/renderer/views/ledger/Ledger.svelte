<script lang="ts">
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert'
  import type { WorkspaceState } from '../../../shared/api'
  import { dateTime, shortHash } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import OtherLedgers from './OtherLedgers.svelte'
  import Verify from './Verify.svelte'

  const PAGE = 50

  let { gate }: WorkspaceState = $props()

  /** Where each older page that was turned to begins. With none, the newest entries are followed. */
  let pages = $state.raw<number[]>([])
  let opened = $state<number | null>(null)
  const entries = $derived(gate.entries)
  const query = new Query(() => (void entries, app.call('ledger.rows', { before: pages.at(-1), limit: PAGE + 1 })))
  const rows = $derived(query.value?.slice(0, PAGE) ?? [])
  const older = $derived((query.value?.length ?? 0) > PAGE ? rows.at(-1)?.seq : undefined)
</script>

<div class="view">
  <h1>Ledger</h1>
  <Verify {gate} />
  {#if gate.history.others.length}<OtherLedgers {gate} />{/if}
  <FailureNotice failure={query.failure} />
  <section class="card stack tight" aria-label="Entries">
    <div class="row">
      <h2 class="grow">{entries} {entries === 1 ? 'entry' : 'entries'}</h2>
      <button disabled={!pages.length} onclick={() => (pages = pages.slice(0, -1))}>Newer</button>
      <button disabled={older === undefined} onclick={() => older !== undefined && (pages = [...pages, older])}>
        Older
      </button>
    </div>
    {#if rows.length}
      <table class="small">
        <thead><tr><th>No.</th><th>Time</th><th>Type</th><th>What happened</th><th>Hash</th></tr></thead>
        <tbody>
          {#each rows as { seq, at, type, summary, abnormal, hash, detail } (seq)}
            <tr class={{ abnormal }}>
              <td class="figures muted nowrap">{seq}</td>
              <td class="figures nowrap">{dateTime(at)}</td>
              <td class="nowrap">
                <span class="type">
                  {#if abnormal}<TriangleAlert size={14} /><span class="unseen">Abnormal:</span>{/if}{type}
                </span>
              </td>
              <td class="summary">{summary}</td>
              <td class="nowrap">
                <button
                  class="link mono"
                  aria-label="Details of entry {seq}"
                  aria-expanded={opened === seq}
                  onclick={() => (opened = opened === seq ? null : seq)}
                >
                  {shortHash(hash)}
                </button>
              </td>
            </tr>
            {#if opened === seq}<tr><td colspan="5"><pre>{`${hash}\n${detail}`}</pre></td></tr>{/if}
          {/each}
        </tbody>
      </table>
    {:else if query.value}
      <p class="muted">Nothing is logged yet. Approve the candidate under Review to make the first entry.</p>
    {/if}
  </section>
</div>

<style>
  td,
  th {
    padding-inline: 0.5rem;
  }
  .summary {
    width: 100%;
    overflow-wrap: anywhere;
  }
  .type {
    display: inline-flex;
    align-items: center;
    gap: 0.3rem;
    font-weight: 600;
    vertical-align: top;
  }
  .abnormal {
    background: var(--warn-soft);
  }
  .abnormal .type {
    color: var(--warn);
  }
</style>
