<script lang="ts">
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { commands, onadded }: { commands: string[]; onadded: () => void } = $props()

  const task = new Task()

  async function add(): Promise<void> {
    await app.call('live.add', {
      name: 'hardware',
      kind: 'external',
      connection: "Reached by the project's own commands",
    })
    onadded()
  }
</script>

<section class="card stack" aria-label="No devices">
  {#if commands.length}
    <h2>This project drives its hardware with its own commands</h2>
    <pre>{commands.join('\n')}</pre>
    <p>
      No device is named in <code>bench.yaml</code>. Add an external one, and Benchgate runs each command on your click,
      keeps its results as evidence, and tracks whether the device was left safe.
    </p>
    <div class="row">
      <button class="primary" disabled={task.busy} onclick={() => task.run(add)}>Add an external device</button>
      <button onclick={() => nav.go('Live')}>Pick a unit in Live instead</button>
    </div>
    <FailureNotice failure={task.failure} />
  {:else}
    <p>
      No device is named in <code>bench.yaml</code>, so Benchgate sends nothing itself. It walks you through the steps
      and keeps the record. <button class="link" onclick={() => nav.go('Live')}>Add a device in Live</button>
    </p>
  {/if}
</section>
