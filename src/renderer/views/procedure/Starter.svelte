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

  let serial = $state('')
  let variant = $state('')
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
    serial: cleanScan(serial) || undefined,
    variant: app.project?.variants.includes(variant) ? variant : undefined,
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
</script>

<section class="card stack rigid" aria-label="Start">
  <div class="row end">
    {#if procedure.kind === 'validation'}
      <!-- Not a form: a barcode scanner ends with Enter, which must not start the bench. -->
      <label class="field">
        <span>Unit serial number <span class="muted">(optional)</span></span>
        <input class="mono large" bind:value={serial} maxlength="200" spellcheck="false" />
      </label>
      <VariantField variants={app.project?.variants ?? []} bind:value={variant} />
    {/if}
    {#if procedure.kind === 'rollback'}
      <RollbackButton {task} {request} primary label="Start rollback" />
    {:else}
      <button class="primary large" disabled={blocked} onclick={() => task.run(() => startRun(request))}>
        <Play size={17} />Start {procedure.kind}
      </button>
    {/if}
    {#if procedure.kind === 'validation'}<ResumeOffer />{/if}
    <button class="large" disabled={blocked} onclick={() => task.run(() => startRun({ ...request, rehearse: true }))}>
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
