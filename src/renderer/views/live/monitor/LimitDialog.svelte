<script lang="ts">
  import { untrack } from 'svelte'
  import type { WatchedChannel } from '../../../../shared/model/monitor'
  import { app } from '../../../core/state.svelte'
  import { Task } from '../../../core/task.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import Notice from '../../../ui/Notice.svelte'

  let { device, channel, onclose }: { device: string; channel: WatchedChannel; onclose: () => void } = $props()

  const task = new Task()
  let limit = $state(untrack(() => channel.limit?.text ?? ''))
  let trips = $state(untrack(() => channel.trips))
  const undriven = $derived(app.bench?.devices.filter(({ state }) => state === 'IDLE' || state === 'SAFE') ?? [])
  const unit = $derived(channel.unit && ` ${channel.unit}`)

  function submit(event: SubmitEvent): void {
    event.preventDefault()
    void task.run(() => app.call('monitor.limit', { device, channel: channel.name, limit, trips }).then(onclose))
  }
</script>

<Dialog title="Limit of {device}.{channel.name}" {onclose}>
  <form class="stack" onsubmit={submit}>
    <label class="field"><span>Limit</span><input bind:value={limit} data-initial /></label>
    <p class="small muted">
      Such as <code>at most 2{unit}</code>, <code>3{unit} to 3.6{unit}</code> or <code>5{unit} ± 2 %</code>. Every
      sample from now on is held to it. Leave it empty for none.
    </p>
    <label class="check">
      <input type="checkbox" bind:checked={trips} />
      <span><strong>Trip the safe lists</strong> at the first sample outside it, as Stop does.</span>
    </label>
    {#if trips}
      <Notice tone="warn" title="This is no interlock.">
        <p>Silence trips nothing, and a trip reaches only the devices that Benchgate is driving.</p>
        {#if undriven.length}<p>Not driven now: {undriven.map(({ name }) => name).join(', ')}.</p>{/if}
      </Notice>
    {/if}
    <FailureNotice failure={task.failure} />
    <div><button class="primary" disabled={task.busy}>Set limit</button></div>
  </form>
</Dialog>
