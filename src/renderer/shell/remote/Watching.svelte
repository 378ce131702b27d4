<script lang="ts">
  import { renderSVG } from 'uqr'
  import type { Params } from '../../../shared/api'
  import { tunnelCommand, type WatchingAddress } from '../../../shared/model/remote'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import Copyable from '../../ui/Copyable.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { watching }: { watching: WatchingAddress } = $props()
  const task = new Task()
  const stored = $derived(watching.port)
  let port = $derived(String(stored))

  const set = (change: Params<'watching.set'>): Promise<void> => task.add(() => app.call('watching.set', change))
</script>

<section class="stack" aria-label="Watching address">
  <div class="row apart">
    <h3>Watching address: {watching.on ? 'on' : 'off'}</h3>
    <button class={{ primary: !watching.on }} onclick={() => set({ on: !watching.on })}>
      Switch {watching.on ? 'off' : 'on'}
    </button>
  </div>
  <p class="small muted">
    A page for a phone, which can watch and press Stop and do nothing else. It is served on this computer alone, so
    another device needs an SSH tunnel. The address stays the same after a restart.
  </p>
  <FailureNotice failure={task.failure ?? watching.failure} />
  {#if watching.url}
    <div class="row">
      <div class="stack grow lines">
        <Copyable label="Tunnel, to open on the other device" text={tunnelCommand(watching.port, watching.login)} />
        <Copyable label="Address" text={watching.url} />
      </div>
      <img
        src="data:image/svg+xml,{encodeURIComponent(renderSVG(watching.url, { border: 3 }))}"
        alt="The address as a QR code"
        width="129"
        height="129"
      />
    </div>
  {/if}
  {#if watching.on || watching.failure}
    <form class="row end" onsubmit={() => set({ port: Number(port) || 0 })}>
      <label class="field"><span>Port</span><input bind:value={port} inputmode="numeric" size="6" /></label>
      <button disabled={port === String(stored)}>Change</button>
      <span class="grow"></span>
      <button type="button" title="The address as it is now stops working" onclick={() => set({ newSecret: true })}>
        Make a new secret
      </button>
    </form>
  {/if}
</section>

<style>
  .lines {
    flex-basis: 16rem;
  }
</style>
