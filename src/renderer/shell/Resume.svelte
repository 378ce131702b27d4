<script lang="ts">
  import { app } from '../core/state.svelte'
  import { Task } from '../core/task.svelte'
  import { firstWords } from '../markdown/tree'
  import { startRun } from '../run/start'
  import FailureNotice from '../ui/FailureNotice.svelte'

  let { runId, step, onclose }: { runId: string; step: string | null; onclose: () => void } = $props()

  const task = new Task()
  const broken = $derived(app.project?.runs.find(({ id }) => id === runId))
  const procedure = $derived(broken?.procedure ?? 'validation')
  const steps = $derived(app.project?.procedures[procedure]?.steps ?? [])
  let picked = $state<string>()
  const from = $derived(picked ?? (steps.find(({ key }) => key === step) ?? steps[0])?.key)

  const start = (at?: string): Promise<void> =>
    task.run(() => startRun({ procedure, from: at, retryOf: runId, serial: broken?.serial ?? undefined }))
</script>

<p>
  What you found is recorded. Earlier steps are not repeated when you resume, so choose one that suits the bench as it
  is now.
</p>
<label class="field">
  <span>Resume from</span>
  <select bind:value={() => from, (key) => (picked = key)}>
    {#each steps as { key, prose }, at (at)}<option value={key}>
        {at + 1}. {firstWords(prose).slice(0, 80)}
      </option>{/each}
  </select>
</label>
<FailureNotice failure={task.failure} />
<div class="row">
  <button class="primary" disabled={task.busy} onclick={() => start()}>Start again</button>
  <button disabled={task.busy} onclick={() => start(from)}>Resume from this step</button>
  <button class="quiet" onclick={onclose}>Not now</button>
</div>
