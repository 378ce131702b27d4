<script lang="ts">
  import { nav } from '../core/navigation.svelte'
  import { app, until } from '../core/state.svelte'
  import { Task } from '../core/task.svelte'
  import ShutdownSteps from '../run/ShutdownSteps.svelte'
  import { startRun } from '../run/start'
  import Dialog from '../ui/Dialog.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'

  let { onclose }: { onclose: () => void } = $props()
  const task = new Task()
  const walking = $derived(
    app.running && app.run && (app.run.procedure === 'shutdown' || (app.run.current ?? -1) >= app.run.steps.length),
  )

  async function walk(): Promise<void> {
    if (app.busy) {
      await app.call('bench.stop', {})
      await until(() => !app.busy)
    }
    await startRun({ procedure: 'shutdown' })
  }
</script>

<Dialog title="Shutdown" {onclose}>
  <ShutdownSteps actions />
  <FailureNotice failure={task.failure} />
  <div class="row">
    {#if walking}
      <button class="primary" onclick={() => nav.go('Procedure')}>Go to the shutdown under way</button>
    {:else if app.project?.endings.shutdown}
      <button class="primary" disabled={task.busy} onclick={() => task.run(walk)} data-initial>
        {app.busy ? 'Stop the run and walk through shutdown' : 'Walk through shutdown'}
      </button>
    {:else}
      <button onclick={() => nav.showProcedure('shutdown', app.run?.id ?? null)}>Point at a shutdown section</button>
    {/if}
  </div>
</Dialog>
