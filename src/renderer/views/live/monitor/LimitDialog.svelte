<script lang="ts">
  import { untrack } from 'svelte'
  import { spelledOut } from '../../../../shared/limit'
  import type { WatchedChannel } from '../../../../shared/model/monitor'
  import { nav } from '../../../core/navigation.svelte'
  import { app } from '../../../core/state.svelte'
  import { Task } from '../../../core/task.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import Notice from '../../../ui/Notice.svelte'

  let { device, channel, onclose }: { device: string; channel: WatchedChannel; onclose: () => void } = $props()

  const task = new Task()
  let limit = $state(untrack(() => spelledOut(channel.limit?.text ?? '')))
  let trips = $state(untrack(() => channel.trips))
  const undriven = $derived(app.bench?.devices.filter(({ state }) => state === 'IDLE' || state === 'SAFE') ?? [])
  const unit = $derived(channel.unit && ` ${channel.unit}`)

  const setLimit = (): Promise<null> => app.call('monitor.limit', { device, channel: channel.name, limit, trips })

  async function save(): Promise<void> {
    await setLimit()
    await app.call('monitor.saveTrip', { device, channel: channel.name })
    onclose()
    nav.go('Review')
  }
</script>

<Dialog title="Limit of {device}.{channel.name}" {onclose}>
  <form class="stack" onsubmit={() => task.run(() => setLimit().then(onclose))}>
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
        <p>Silence does not break a limit, and the safe lists reach only the devices that Benchgate is driving.</p>
        {#if undriven.length}<p>Not driven now: {undriven.map(({ name }) => name).join(', ')}.</p>{/if}
      </Notice>
    {/if}
    <FailureNotice failure={task.failure} />
    <div class="row">
      <button class="primary" disabled={task.busy}>Set limit</button>
      <button type="button" disabled={task.busy || !limit.trim()} onclick={() => task.run(save)}>Save as a trip</button>
    </div>
    <p class="small muted">
      A limit lasts while you watch. A trip is written to <code>bench.yaml</code> and needs your approval. It is then watched
      whenever anything is armed, and silence trips it too.
    </p>
  </form>
</Dialog>
