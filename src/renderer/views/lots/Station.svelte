<!-- Where one unit after another is started. -->
<script lang="ts">
  import Play from '@lucide/svelte/icons/play'
  import type { ApprovalView } from '../../../shared/model/gate'
  import type { LotSummary } from '../../../shared/model/lot'
  import type { ProjectState } from '../../../shared/model/project'
  import type { Run } from '../../../shared/model/run'
  import { describeEarlyScan, Scans } from '../../../shared/scan'
  import { count } from '../../../shared/words'
  import { dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { SCAN_KEY_MS } from '../../core/repeats'
  import { Task } from '../../core/task.svelte'
  import { beginRun } from '../../run/start'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import VariantField from '../procedure/VariantField.svelte'

  interface Props {
    project: ProjectState
    approval: ApprovalView | null
    underWay: Run | null
    /** Null until they have been read. */
    lots: LotSummary[] | null
    lot: string
    variant: string
    /** Is told of each unit that is entered, whether or not its run then begins. */
    onentered(starting: boolean): void
  }
  let { project, approval, underWay, lots, lot = $bindable(), variant = $bindable(), onentered }: Props = $props()

  const task = new Task()
  const scans = new Scans()
  let field: HTMLInputElement
  let text = $state('')
  let remark = $state('')
  let started: string | null = null
  let lastKeyMs = -Infinity
  const isBusy = $derived(task.busy || underWay !== null)
  const isAsked = $derived(Boolean(underWay?.prompt) || nav.dialogs.length > 0)

  $effect(() => {
    void isBusy
    if (!isAsked) field.focus()
  })

  async function start(): Promise<void> {
    const typed = text
    text = ''
    field.focus()
    if (isBusy) {
      remark = describeEarlyScan(typed, underWay?.serial ?? started) || remark
      return
    }
    const scan = scans.take(typed, project.readsSerial, performance.now())
    remark = scan.kind === 'ignored' ? scan.why || remark : ''
    if (scan.kind === 'ignored' && scan.why) task.failure = null
    if (scan.kind === 'ignored') return scan.doubted ? onentered(false) : undefined
    const { serial } = scan
    const chosen = project.variants.includes(variant) ? variant : undefined
    started = serial ?? null
    onentered(true)
    await task.run(() => beginRun({ procedure: 'validation', serial, lot: lot.trim() || undefined, variant: chosen }))
    onentered(false)
    if (!task.failure) return
    scans.forget()
    // Selected, so that Enter tries it again and the next scan replaces it.
    field.value = text = serial ?? ''
    field.select()
  }

  /** A scanner's Tab comes right after its last character. A person's Tab moves on, and starts nothing. */
  function onkeydown(event: KeyboardEvent): void {
    const isScannersTab = event.key === 'Tab' && !event.shiftKey && event.timeStamp - lastKeyMs < SCAN_KEY_MS
    if (event.key.length === 1 || event.key === 'Enter') lastKeyMs = event.timeStamp
    if (event.key !== 'Enter' && !isScannersTab) return
    event.preventDefault()
    if (lots) void start()
  }

  /** A scan belongs in the field wherever the focus is. In the list of variants it would pick another. */
  function catchScan({ key, target, ctrlKey, metaKey }: KeyboardEvent): void {
    const isTyping = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement
    if (/^\S$/.test(key) && !ctrlKey && !metaKey && !isTyping && !isAsked) field.focus()
  }
</script>

<svelte:window onkeydowncapture={catchScan} />

<section class="card stack" aria-label="Test a unit">
  <div class="controls">
    <label class="field lot">
      <span>Lot</span>
      <input
        class="large"
        list="lots"
        maxlength="200"
        spellcheck="false"
        disabled={isBusy}
        bind:value={lot}
        onkeyup={({ key }) => key === 'Enter' && field.focus()}
      />
      <datalist id="lots">
        {#each lots ?? [] as { name, units } (name)}
          {#if name !== null}<option value={name}>{count(units, 'unit')}</option>{/if}
        {/each}
      </datalist>
    </label>
    <VariantField variants={project.variants} disabled={isBusy} bind:value={variant} />
    <label class="field grow">
      <span>Serial number</span>
      <input
        class="mono large"
        maxlength="200"
        spellcheck="false"
        autocomplete="off"
        bind:this={field}
        bind:value={text}
        {onkeydown}
      />
    </label>
    <button class="primary large" disabled={isBusy || !lots} onclick={start}><Play size={17} />Test</button>
  </div>
  {#if task.failure}
    <FailureNotice failure={task.failure} />
  {:else if remark}
    <p class="small remark" role="alert">{remark}</p>
  {:else if approval?.status !== 'live' && !underWay}
    <p class="small remark">
      No approval stands. <button class="link" onclick={() => nav.go('Review')}>Review and approve</button> once for the whole
      lot.
    </p>
  {:else}
    <p class="small muted">
      Enter starts the validation at once.
      {project.readsSerial ? 'With no number, it is read from the board.' : ''}
      {typeof approval?.usesLeft === 'number' ? `The approval has ${count(approval.usesLeft, 'run')} left.` : ''}
      {approval?.expiresAt ? `The approval ends ${dateTime(approval.expiresAt)}.` : ''}
    </p>
  {/if}
</section>

<style>
  .controls {
    display: flex;
    align-items: flex-end;
    gap: 0.6rem;
  }
  .lot {
    width: 9rem;
  }
  input {
    width: 100%;
  }
  .mono {
    font-size: var(--text-l);
  }
  .remark {
    color: var(--warn);
    font-weight: 600;
  }
  @media (max-width: 700px) {
    .controls {
      flex-wrap: wrap;
    }
    .lot {
      width: 100%;
    }
  }
</style>
