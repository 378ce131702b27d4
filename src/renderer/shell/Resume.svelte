<script lang="ts">
  import { app } from '../core/state.svelte'
  import { Query, Task } from '../core/task.svelte'
  import { firstWords } from '../markdown/tree'
  import { startRun } from '../run/start'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Notice from '../ui/Notice.svelte'

  let { runId, step, onclose }: { runId: string; step: string | null; onclose: () => void } = $props()

  const task = new Task()
  const broken = $derived(app.project?.runs.find(({ id }) => id === runId))
  const procedure = $derived(broken?.procedure ?? 'validation')
  const steps = $derived(app.project?.procedures[procedure]?.steps ?? [])
  let picked = $state<string>()
  const from = $derived(picked ?? (steps.find(({ key }) => key === step) ?? steps[0])?.key)

  const plan = new Query(async () =>
    from && procedure === 'validation' ? app.call('run.planResume', { from, variant: broken?.variant }) : null,
  )

  const unit = $derived({ serial: broken?.serial ?? undefined, lot: broken?.lot, variant: broken?.variant })
  const start = (at?: string): Promise<void> =>
    task.run(() => startRun({ procedure, from: at, retryOf: runId, ...unit }).then(onclose))
</script>

<label class="field">
  <span>Resume from</span>
  <select bind:value={() => from, (key) => (picked = key)}>
    {#each steps as { key, prose }, at (at)}<option value={key}>
        {at + 1}. {firstWords(prose).slice(0, 80)}
      </option>{/each}
  </select>
</label>
{#if plan.value?.unearned}
  <Notice tone="warn">{plan.value.unearned}</Notice>
{:else if plan.value?.setUp.length}
  <p>First the bench is set up again, as the earlier steps left it:</p>
  <ul aria-label="Set-up">
    {#each plan.value.setUp as line, at (at)}<li>{line}</li>{/each}
  </ul>
{/if}
<p class="muted">
  Earlier manual steps are not asked again. If one has been undone, such as the leads, resume from there.
</p>
<FailureNotice failure={task.failure ?? plan.failure} />
<div class="row">
  <button class="primary" disabled={task.busy} onclick={() => start()}>Start again</button>
  <button disabled={task.busy} onclick={() => start(from)}>Resume from this step</button>
  <button class="quiet" onclick={onclose}>Not now</button>
</div>
