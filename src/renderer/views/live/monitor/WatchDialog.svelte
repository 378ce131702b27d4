<script lang="ts">
  import { app } from '../../../core/state.svelte'
  import { Query, Task } from '../../../core/task.svelte'
  import { labelled } from '../../../run/readings'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'

  let { shown, onclose }: { shown: string; onclose: () => void } = $props()

  const PERIODS = ['20 ms', '50 ms', '100 ms', '200 ms', '500 ms', '1 s', '2 s', '5 s', '10 s', '30 s', '60 s']
  const task = new Task()
  const offers = new Query(() => app.call('monitor.offers', {}))
  let device = $derived((offers.value?.find((each) => each.device === shown) ?? offers.value?.[0])?.device)
  const offer = $derived(offers.value?.find((each) => each.device === device))
  const last = $derived(app.monitor?.watches.find((watch) => watch.device === device)?.poll)
  let chosen = $state.raw<Record<string, string[]>>({})
  let period = $state<string | null>(null)
  const usual = $derived(offer?.channels.filter((channel) => channel.usual).map(({ name }) => name) ?? [])
  const operations = $derived(chosen[device ?? ''] ?? last?.operations ?? usual)
  const every = $derived(period ?? last?.every ?? '200 ms')

  function tick(name: string, ticked: boolean): void {
    const names = offer?.channels.map((channel) => channel.name) ?? []
    chosen = { ...chosen, [device ?? '']: names.filter((each) => (each === name ? ticked : operations.includes(each))) }
  }

  function submit(): void {
    if (!offer) return
    const poll = offer.streams ? undefined : { operations, every }
    void task.run(() => app.call('monitor.watch', { device: offer.device, poll }).then(onclose))
  }
</script>

<Dialog title="Watch a device" {onclose}>
  <FailureNotice failure={offers.failure} />
  {#if offer}
    <form class="stack" onsubmit={submit}>
      <label class="field">
        <span>Device</span>
        <select bind:value={device} {@attach (select) => select.focus()}>
          {#each offers.value ?? [] as each (each.device)}<option>{each.device}</option>{/each}
        </select>
      </label>
      {#if offer.streams}
        <p>It streams {offer.channels.map(({ name, unit }) => labelled(name, unit)).join(', ')}.</p>
      {:else}
        <fieldset class="stack tight">
          <legend>Readings</legend>
          {#each offer.channels as { name, unit } (name)}
            <label class="check">
              <input type="checkbox" bind:checked={() => operations.includes(name), (ticked) => tick(name, ticked)} />
              {labelled(name, unit)}
            </label>
          {/each}
        </fieldset>
        <label class="field">
          <span>Read every</span>
          <select bind:value={() => every, (value) => (period = value)}>
            {#each new Set([...PERIODS, every]) as each (each)}<option>{each}</option>{/each}
          </select>
        </label>
      {/if}
      <FailureNotice failure={task.failure} />
      <div>
        <button class="primary" disabled={task.busy || (!offer.streams && !operations.length)}>Start watching</button>
      </div>
    </form>
  {:else if offers.value}
    <p>No device has anything to watch. Give one a profile with a stream, or with an operation that reads a number.</p>
  {/if}
</Dialog>
