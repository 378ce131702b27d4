<!-- What to do once a run has ended. -->
<script lang="ts">
  import ArrowRight from '@lucide/svelte/icons/arrow-right'
  import Power from '@lucide/svelte/icons/power'
  import RotateCcw from '@lucide/svelte/icons/rotate-ccw'
  import type { ProjectState } from '../../../shared/model/project'
  import type { Run } from '../../../shared/model/run'
  import { nav } from '../../core/navigation.svelte'
  import { Task } from '../../core/task.svelte'
  import ShutdownSteps from '../../run/ShutdownSteps.svelte'
  import { type RunRequest, startRun } from '../../run/start'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Status from '../../ui/Status.svelte'
  import { app } from '../../core/state.svelte'
  import RollbackButton from './RollbackButton.svelte'

  let { run, project }: { run: Run; project: ProjectState } = $props()

  const task = new Task()
  const cutShort = $derived(run.ending?.cause !== 'completed')
  const canShutDown = $derived(cutShort && project.endings.shutdown !== null)
  /**
   * This validation, or the one before this run. Its failure stays on screen after a successful shutdown or rollback.
   */
  const validation = $derived(
    run.procedure === 'validation' ? run : project.runs.find(({ procedure }) => procedure === 'validation'),
  )
  const unpassed = $derived(validation && validation.verdict !== 'PASS' ? validation : null)
  const rolledBack = $derived(run.procedure === 'rollback' && run.verdict === 'PASS')
  /** The run that follows a rehearsal is a rehearsal too. */
  const common = $derived({ rehearse: run.rehearsal || undefined, serial: validation?.serial ?? undefined })

  /** Runs what the earlier run did: the same sections, and on simulators if it was a rehearsal. */
  async function retry(id: string): Promise<void> {
    const { steps, rehearsal, lot, variant } = await app.call('run.read', { id })
    const sections = steps.map(({ step }) => step.section).filter((section, at, all) => all.indexOf(section) === at)
    const whole = project.procedures.validation?.steps.every(({ section }) => sections.includes(section))
    const request: RunRequest = { ...common, procedure: 'validation', retryOf: id, rehearse: rehearsal || undefined }
    await startRun({ ...request, lot, variant, sections: whole ? undefined : sections })
  }
</script>

<div class="stack next">
  {#if cutShort}
    <Notice tone="warn" title="The run ended early. Shut the bench down:"><ShutdownSteps /></Notice>
  {/if}
  {#if unpassed && unpassed.id !== run.id}
    <p class="row">
      The last validation stands as
      <Status value={unpassed.verdict ?? 'INCONCLUSIVE'} simulated={unpassed.simulated} />
      <button class="link" onclick={() => nav.showEvidence({ run: unpassed.id })}>See its readings</button>
    </p>
  {/if}
  <div class="row">
    {#if canShutDown}
      <button
        class="primary large"
        disabled={task.busy}
        onclick={() => task.run(() => startRun({ ...common, procedure: 'shutdown' }))}
      >
        <Power size={17} />Walk through shutdown
      </button>
    {/if}
    {#if (unpassed || run.procedure === 'rollback') && project.endings.rollback && !rolledBack}
      <RollbackButton {task} request={{ ...common, procedure: 'rollback' }} label="Roll back" />
    {/if}
    {#if unpassed}
      <button class="large" disabled={task.busy} onclick={() => task.run(() => retry(unpassed.id))}>
        <RotateCcw size={17} />Try again as a new run
      </button>
    {:else if !cutShort}
      <button class="primary large" onclick={() => nav.go('Overview')}>
        {!run.simulated && !project.signOff.obstacles.length && !project.signOff.signed
          ? 'Go to sign-off'
          : 'See what remains'}
        <ArrowRight size={17} />
      </button>
    {/if}
  </div>
  <FailureNotice failure={task.failure} />
</div>

<style>
  .next {
    padding-top: 0.9rem;
    border-top: 1px solid var(--line);
  }
</style>
