<!-- One prompt. It is made anew for each, so nothing typed for one can answer the next. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check'
  import Play from '@lucide/svelte/icons/play'
  import X from '@lucide/svelte/icons/x'
  import { onMount, untrack } from 'svelte'
  import type { Answer } from '../../../shared/api'
  import { parseBand } from '../../../shared/limit'
  import type { LeaseView } from '../../../shared/model/lease'
  import type { Step } from '../../../shared/model/procedure'
  import { asksForReading, type Prompt } from '../../../shared/model/run'
  import { PHOTO_TYPES } from '../../../shared/photo'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import { draftFor } from './answer-draft.svelte'
  import { readPhotos } from './photos'
  import ReadingField from './ReadingField.svelte'
  import { readTyped, type Wanted } from './typed'

  /** Windows' default double-click time. No answer is taken sooner after a prompt appears. */
  const SETTLE_MS = 500
  const LEAVING_OUT = {
    skip: {
      question: 'Why is this step skipped?',
      button: 'Skip this step',
      effect: 'A skipped step is INCONCLUSIVE, so the run cannot pass.',
    },
    'not-applicable': {
      question: 'Why does this step not apply?',
      button: 'Mark as not applicable',
      effect: 'The run can still pass, but this step earns no requirement.',
    },
  }

  type Way = 'gated' | 'leased'

  interface Props {
    prompt: Prompt
    step: Step
    /** Names this attempt at the step. */
    attempt: string
    /** Those in which a command may be run. */
    ways: Way[]
    /** That of the last command in this step. */
    lease: LeaseView | null
  }

  const props: Props = $props()

  const { prompt, step, attempt, ways, lease } = untrack(() => ({ ...props }))
  const commands = prompt.kind === 'confirm' ? step.commands : []
  // A manual step is asked again, under a new id, after each of its commands.
  const draft = draftFor(prompt.kind === 'confirm' ? attempt : prompt.id)
  const needsReading = prompt.kind === 'reading' || (prompt.kind === 'confirm' && asksForReading(step))
  const toRun = commands.length > 0 && !lease

  function fields(): Wanted[] {
    if (prompt.kind === 'reading') return [{ ...prompt, label: prompt.question }]
    if (prompt.kind !== 'confirm') return []
    return step.ranges.map(({ text, limit }) => {
      const band = parseBand(limit)
      return {
        label: `Your reading for "${text}"${needsReading ? '' : ' (optional)'}`,
        unit: band.unit,
        limit: band,
        warn: null,
      }
    })
  }

  const wanted = fields()
  const task = new Task()
  let panel: HTMLElement
  let settled = $state(false)
  let leaving = $state<keyof typeof LEAVING_OUT | null>(null)
  /** Whether an answer was tried with no reading typed. */
  let nudged = $state(false)
  let annotating = $state(Boolean(draft.note || draft.photos?.length))

  const texts = $derived(wanted.map((_, at) => draft.readings[at] ?? ''))
  const typed = $derived(wanted.map((field, at) => readTyped(texts[at] ?? '', field)))
  const blank = $derived(typed.length > 0 && typed.every(({ kind }) => kind === 'empty'))
  const incomplete = $derived(typed.some(({ kind }) => kind === 'unreadable') || (blank && needsReading))
  const outside = $derived(typed.some((one) => one.kind === 'read' && one.verdict === 'FAIL'))
  const waiting = $derived(!settled || task.busy)

  onMount(() => {
    // An Enter that was meant for the last step must neither start a command nor pass over it.
    const first = toRun ? panel : panel.querySelector<HTMLElement>('input, button:not(.run)')
    first?.focus({ preventScroll: true })
    const timer = setTimeout(() => (settled = true), SETTLE_MS)
    return () => clearTimeout(timer)
  })

  /** What was typed and is not sent as a reading is kept in the note. */
  function noteFor({ kind }: Answer): string | undefined {
    const unsent = texts.filter(
      (_, at) => typed[at]?.kind === 'unreadable' || (typed[at]?.kind === 'read' && kind in LEAVING_OUT),
    )
    return [draft.note.trim(), ...unsent.map((text) => `Typed: ${text.trim()}`)].filter(Boolean).join('\n') || undefined
  }

  function send(answer: Answer): void {
    if (waiting) return
    void task.run(async () => {
      const remarks =
        answer.kind === 'retry' ? {} : { note: noteFor(answer), photos: await readPhotos([...(draft.photos ?? [])]) }
      await app.call('run.answer', { prompt: prompt.id, answer: { ...answer, ...remarks } })
    })
  }

  function runCommand(command: number, way: Way): void {
    if (!waiting) void task.run(() => app.call('run.command', { prompt: prompt.id, command, gated: way === 'gated' }))
  }

  function onsubmit(): void {
    if (leaving) return send({ kind: leaving, reason: draft.reason })
    // Enter in an empty field is no statement that the step was done.
    nudged = blank && (needsReading || document.activeElement instanceof HTMLInputElement)
    if (incomplete || nudged) return
    send(prompt.kind === 'reading' ? { kind: 'reading', text: texts[0] ?? '' } : { kind: 'done', readings: texts })
  }
</script>

{#snippet choice(label: string, answer: Answer, primary = false)}
  <button type="button" class={['large', { primary }]} aria-disabled={waiting} onclick={() => send(answer)}>
    {#if answer.kind === 'failed'}<X size={18} />{/if}{label}
  </button>
{/snippet}

<form class="stack" aria-label="Your answer" tabindex="-1" bind:this={panel} {onsubmit}>
  {#if leaving}
    <label class="field">
      <span>{LEAVING_OUT[leaving].question}</span>
      <input required maxlength="10000" bind:value={draft.reason} {@attach (input) => input.focus()} />
    </label>
    <div class="row">
      <button class="primary large" aria-disabled={waiting}>{LEAVING_OUT[leaving].button}</button>
      <button type="button" class="large" onclick={() => (leaving = null)}>Cancel</button>
      <span class="small muted">{LEAVING_OUT[leaving].effect}</span>
    </div>
  {:else if prompt.kind === 'retry'}
    <p class="question">This step did not pass. Every attempt is kept.</p>
    <div class="row">
      {@render choice('Try the step again', { kind: 'retry', again: true }, true)}
      {@render choice('Go on', { kind: 'retry', again: false })}
    </div>
  {:else}
    {#if prompt.kind === 'yes-no'}<p class="question">{prompt.question}</p>{/if}
    {#each commands as command, at (at)}
      <div class="row" role="group" aria-label={command}>
        {#each ways as way, index (way)}
          {const again = $derived(lease?.command === command && lease.gated === (way === 'gated'))}
          <button
            type="button"
            class={['large run', { primary: toRun && index === 0 }]}
            aria-disabled={waiting}
            onclick={() => runCommand(at, way)}
          >
            <Play size={17} />Run{way === 'gated' ? ' gated' : ''}{again ? ' again' : ''}
          </button>
        {/each}
        <code class="grow command">{command}</code>
      </div>
    {/each}
    {#each wanted as field, at (at)}<ReadingField wanted={field} bind:text={draft.readings[at]} />{/each}
    {#if nudged && blank}
      <p role="alert">
        {needsReading ? 'Type the reading first.' : 'Type a reading, or press Done to confirm the step without one.'}
      </p>
    {/if}
    <div class="row">
      {#if prompt.kind === 'yes-no'}
        {@render choice('Yes', { kind: 'yes-no', yes: true })}
        {@render choice('No', { kind: 'yes-no', yes: false })}
      {:else}
        <button class={['large', { primary: !toRun }]} aria-disabled={waiting || incomplete}>
          {#if outside}Record as failed{:else}<Check size={18} />{prompt.kind === 'reading'
              ? 'Record reading'
              : 'Done'}{/if}
        </button>
        {#if !outside}{@render choice('Failed', {
            kind: 'failed',
            readings: texts.map((text, at) => (typed[at]?.kind === 'read' ? text : '')),
          })}{/if}
      {/if}
      <button type="button" class="large quiet" onclick={() => (leaving = 'skip')}>Skip…</button>
      <button type="button" class="large quiet" onclick={() => (leaving = 'not-applicable')}>Not applicable…</button>
    </div>
  {/if}
  {#if prompt.kind !== 'retry'}
    <details class="small" bind:open={annotating}>
      <summary>Add a note or photo</summary>
      <div class="stack">
        <label class="field">
          <span>Note</span><textarea rows="2" maxlength="10000" bind:value={draft.note}></textarea>
        </label>
        <label class="field">
          <span>Photos</span><input type="file" multiple accept={PHOTO_TYPES.join()} bind:files={draft.photos} />
        </label>
      </div>
    </details>
  {/if}
  <FailureNotice failure={task.failure} />
</form>

<style>
  form {
    padding-top: 1rem;
    border-top: 1px solid var(--line);
  }
  form:focus {
    outline: none;
  }
  .command {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .question {
    font-size: var(--text-l);
    font-weight: 600;
  }
  .large:not(.quiet) {
    min-width: 7rem;
  }
</style>
