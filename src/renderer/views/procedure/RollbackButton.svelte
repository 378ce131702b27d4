<script lang="ts">
  import Undo2 from '@lucide/svelte/icons/undo-2'
  import { APPROVAL_STATUS_NAMES } from '../../../shared/model/gate'
  import { app } from '../../core/state.svelte'
  import type { Task } from '../../core/task.svelte'
  import AsApproved from '../../run/AsApproved.svelte'
  import { type RunRequest, startRun } from '../../run/start'
  import StepOutline from '../../run/StepOutline.svelte'
  import Dialog from '../../ui/Dialog.svelte'

  interface Props {
    task: Task
    request: RunRequest
    label: string
    primary?: boolean
  }
  let { task, request, label, primary = false }: Props = $props()

  let confirming = $state(false)
  const status = $derived(app.gate?.grant?.status)
  const lapsed = $derived(status !== undefined && status !== 'live' && !request.rehearse)
  const steps = $derived(
    app.project?.endings.rollback?.steps.filter(({ section }) => request.sections?.includes(section) ?? true) ?? [],
  )

  function start(confirmLapsed?: true): void {
    confirming = false
    void task.run(() => startRun({ ...request, confirmLapsed }))
  }
</script>

<button class={['large', { primary }]} disabled={task.busy} onclick={() => (lapsed ? (confirming = true) : start())}>
  <Undo2 size={17} />{label}
</button>

{#if confirming && status}
  <Dialog title="Roll back without a live approval?" onclose={() => (confirming = false)}>
    <p>
      The approval has lapsed ({APPROVAL_STATUS_NAMES[status].toLowerCase()}). Your confirmation allows this one
      rollback:
    </p>
    <AsApproved kind="rollback" />
    <StepOutline {steps} actions label="Rollback steps" />
    <div class="row">
      <button class="primary" onclick={() => start(true)}>Confirm rollback</button>
      <button onclick={() => (confirming = false)}>Cancel</button>
    </div>
  </Dialog>
{/if}
