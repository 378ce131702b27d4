<script module lang="ts">
  import { perProject } from '../../core/per-project.svelte'

  /** It outlasts a visit to Review, until a run has begun with it. */
  const unit = perProject({ serial: '', variant: '' })
</script>

<script lang="ts">
  import FlaskConical from '@lucide/svelte/icons/flask-conical'
  import Play from '@lucide/svelte/icons/play'
  import { haveSameSteps, type Procedure } from '../../../shared/model/procedure'
  import { cleanScan } from '../../../shared/scan'
  import { count } from '../../../shared/words'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import { type RunRequest, startRun } from '../../run/start'
  import ResumeOffer from '../../shell/ResumeOffer.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import RollbackButton from './RollbackButton.svelte'
  import VariantField from './VariantField.svelte'

  let { procedure }: { procedure: Procedure } = $props()

  const unticked = $state<Record<string, boolean>>({})
  const task = new Task()
  const sections = $derived(
    procedure.sections.filter(({ id }) => procedure.steps.some(({ section }) => section === id)),
  )
  const confined = $derived(
    procedure.kind === 'validation' && app.gate?.grant?.status === 'live' ? app.gate.grant.sections : null,
  )
  const wanted = (id: string): boolean => !(unticked[id] ?? (confined !== null && !confined.includes(id)))
  const chosen = $derived(sections.map(({ id }) => id).filter(wanted))
  const steps = $derived(procedure.steps.filter(({ section }) => wanted(section)))
  const request: RunRequest = $derived({
    procedure: procedure.kind,
    ...(procedure.kind === 'validation' && {
      serial: cleanScan(unit.serial) || undefined,
      variant: app.project?.variants.includes(unit.variant) ? unit.variant : undefined,
    }),
    sections: confined || chosen.length < sections.length ? chosen : undefined,
  })
  // An ending can be cut into sections only while each is a section of the files.
  const divisible = $derived(
    sections.length > 1 && sections.every(({ id }) => app.project?.sections.some((each) => each.id === id)),
  )
  /** A rehearsal tries the files as they are now. */
  const asWritten = $derived(
    procedure.kind === 'validation' || haveSameSteps(procedure, app.project?.procedures[procedure.kind] ?? null),
  )
  const blocked = $derived(task.busy || !steps.length)

  function forgetUnit(): void {
    Object.assign(unit, { serial: '', variant: '' })
  }
</script>

<section class="card stack rigid" aria-label="Start">
  <div class="row end">
    {#if procedure.kind === 'validation'}
      <!-- Not a form: a barcode scanner ends with Enter, which must not start the bench. -->
      <label class="field">
        <span>Unit serial number <span class="muted">(optional)</span></span>
        <input class="mono large" bind:value={unit.serial} maxlength="200" spellcheck="false" />
      </label>
      <VariantField variants={app.project?.variants ?? []} bind:value={unit.variant} />
    {/if}
    {#if procedure.kind === 'rollback'}
      <RollbackButton {task} {request} primary label="Start rollback" />
    {:else}
      <button class="primary large" disabled={blocked} onclick={() => task.run(() => startRun(request, forgetUnit))}>
        <Play size={17} />Start {procedure.kind}
      </button>
    {/if}
    {#if procedure.kind === 'validation'}<ResumeOffer />{/if}
    <button
      class="large"
      disabled={blocked}
      onclick={() => task.run(() => startRun({ ...request, rehearse: true }, forgetUnit))}
    >
      <FlaskConical size={17} />{asWritten ? 'Rehearse' : 'Rehearse the edited steps'}
    </button>
  </div>
  <p class="small muted">
    {count(steps.length, 'step')}, {steps.filter(({ blocks }) => blocks.length).length} automatic. A rehearsal uses simulators,
    touches no device and needs no approval.
  </p>
  {#if divisible}
    <details class="small">
      <summary>Sections to run: {chosen.length} of {sections.length}</summary>
      <div class="stack tight">
        {#each sections as { id, title } (id)}
          <label class="check">
            <input type="checkbox" bind:checked={() => wanted(id), (on) => (unticked[id] = !on)} />{title}
          </label>
        {/each}
      </div>
    </details>
  {/if}
  <FailureNotice failure={task.failure} />
</section>

<style>
  .field .muted {
    font-weight: 400;
  }
</style>
