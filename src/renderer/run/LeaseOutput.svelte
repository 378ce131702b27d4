<script lang="ts">
  import { describeResults, type LeaseView } from '../../shared/model/lease'
  import { ageOf } from '../core/ambient.svelte'
  import { app } from '../core/state.svelte'
  import { Task } from '../core/task.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Status from '../ui/Status.svelte'
  import Tag from '../ui/Tag.svelte'
  import Tail from '../ui/Tail.svelte'
  import GateFault from './GateFault.svelte'
  import Traffic from './Traffic.svelte'

  /** While the run is `asking` a question, the answer belongs there and not in the command's input. */
  let { lease, asking = false }: { lease: LeaseView; asking?: boolean } = $props()

  const task = new Task()
  let text = $state('')
  const said = $derived(
    {
      running: `${lease.command ? 'Running' : 'Held'} for ${ageOf(lease.startedAt)}`,
      stopping: 'Interrupted, and given time to clean up…',
      ended: lease.exitCode === null ? 'Ended' : `Ended with exit code ${lease.exitCode}`,
    }[lease.status],
  )

  async function onsubmit(): Promise<void> {
    const line = text
    text = ''
    await task.add(() => app.call('lease.input', { lease: lease.id, text: `${line}\n` }))
    if (task.failure) text ||= line
  }
</script>

<div class="stack tight" role="group" aria-label="Lease">
  <div class="row small">
    <strong class="figures">{said}</strong>
    {#if lease.run && lease.status === 'running'}<span class="muted">Stop interrupts it, and ends the run.</span>{/if}
    {#if lease.tapped}<Tag>{lease.gated ? 'gated' : 'tapped'}</Tag>{/if}
    {#if !lease.confined}
      <Tag tone="warn">unconfined</Tag><span class="muted">Nothing keeps it from other devices and files.</span>
    {/if}
  </div>
  {#if lease.results}
    {const { verdict, shortfalls, latest } = $derived(lease.results)}
    <div class="row small">
      {#if verdict}<Status value={verdict} />{/if}{describeResults(lease.results)}
    </div>
    <Tail label="Results">{[...latest, ...shortfalls].join('\n')}</Tail>
  {/if}
  {#if lease.fault}<GateFault fault={lease.fault} />{/if}
  {#if lease.command}
    <Tail label="Output"><span class="muted">{`> ${lease.command}\n`}</span>{lease.output}</Tail>
    {#if lease.status !== 'ended' && !asking}
      <form class="row" {onsubmit}>
        <input
          class="mono grow"
          aria-label="Input for the command"
          placeholder="Type here if it asks for something"
          autocomplete="off"
          spellcheck="false"
          maxlength="9999"
          bind:value={text}
          {@attach (input) => {
            if (document.activeElement === document.body) input.focus()
          }}
        />
        <button aria-disabled={task.busy}>Send</button>
      </form>
    {/if}
    <FailureNotice failure={task.failure} />
  {/if}
  {#if lease.tapped}<Traffic {lease} />{/if}
</div>
