<!-- A run, from its first step to its result. -->
<script lang="ts">
  import Pause from '@lucide/svelte/icons/pause'
  import Play from '@lucide/svelte/icons/play'
  import type { BenchView } from '../../../shared/model/bench'
  import type { ApprovalView } from '../../../shared/model/gate'
  import type { LeaseView } from '../../../shared/model/lease'
  import type { ProjectState } from '../../../shared/model/project'
  import { mayPause, type Run } from '../../../shared/model/run'
  import { capitalise } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import LeaseOutput from '../../run/LeaseOutput.svelte'
  import RunProgress from '../../run/RunProgress.svelte'
  import RunResult from '../../run/RunResult.svelte'
  import StepCard from '../../run/StepCard.svelte'
  import { stepsOf } from '../../run/steps'
  import Trips from '../../run/Trips.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Tag from '../../ui/Tag.svelte'
  import Aftermath from './Aftermath.svelte'
  import Faults from './Faults.svelte'
  import PromptPanel from './PromptPanel.svelte'
  import StepList from './StepList.svelte'

  let {
    run,
    project,
    bench,
    lease,
    approval,
  }: { run: Run; approval: ApprovalView | null; project: ProjectState; bench: BenchView; lease: LeaseView | null } =
    $props()

  const steps = $derived(stepsOf(run))
  const ended = $derived(run.status === 'ended')
  const current = $derived(run.status === 'running' ? run.current : null)
  const promptId = $derived(run.prompt?.id)
  /** An earlier or later step that the operator is viewing. A new prompt, or the result, returns to the current one. */
  let browsed: number | null = $derived.by(() => (void [promptId, ended], null))
  const shown = $derived(browsed ?? current)
  const focus = $derived(current === null ? undefined : steps[current])
  const visited = $derived(browsed === null || browsed === current ? undefined : steps[browsed])
  /** An automatic step ends quickly, so its readings stay visible under the next step. */
  const earlier = $derived(
    current !== null && !focus?.item.attempts.at(-1)?.measurements.length
      ? steps.slice(0, current).findLast(({ item }) => item.attempts.at(-1)?.measurements.length)
      : undefined,
  )
  const ownLease = $derived(lease?.run === run.id ? lease : null)
  const attempt = $derived(focus?.item.attempts.at(-1))
  const stepLease = $derived(ownLease && attempt && ownLease.startedAt >= attempt.startedAt ? ownLease : null)
  /** With neither allowed the button stays, so that a click says what is lacking. */
  const ways = $derived.by((): ('gated' | 'leased')[] => {
    if (run.rehearsal || (approval?.gated && !approval.leases)) return ['gated']
    return approval?.leases && approval.gatable.length ? ['leased', 'gated'] : ['leased']
  })
  const done = $derived(steps.filter(({ item }) => item.attempts.at(-1)?.verdict).length)
  const pausing = new Task()
  const setPause = (paused: boolean): void => void pausing.run(() => app.call('run.pause', { paused }))
</script>

<div class="row">
  <h1>{capitalise(run.procedure)}</h1>
  {#if run.simulated}<Tag tone="sim">{run.rehearsal ? 'rehearsal' : 'simulation'}</Tag>{/if}
  {#if run.rehearsal && !ended}<span class="muted">Answer the steps without touching the hardware.</span>{/if}
  {#if run.serial}<span class="muted">Unit {run.serial}</span>{/if}
  {#if run.place}<span class="muted">Place {run.place}</span>{/if}
  {#if run.variant}<Tag>variant {run.variant}</Tag>{/if}
  <span class="grow"></span>
  {#if ended}
    <button onclick={() => nav.showProcedure('validation', run.id)}>Back to the procedures</button>
  {:else}
    {#if mayPause(run) && (run.pause || !run.prompt)}
      <button class={{ primary: run.pause === 'paused' }} onclick={() => setPause(!run.pause)}>
        {#if run.pause}<Play size={15} />Continue{:else}<Pause size={15} />Pause{/if}
      </button>
    {/if}
    <span class="small muted figures">{done} of {steps.length} done</span>
    <progress value={done} max={steps.length} aria-label="Steps done"></progress>
  {/if}
</div>

<FailureNotice failure={pausing.failure} />
{#if run.pause}
  <Notice tone="warn" title={run.pause === 'paused' ? 'Paused.' : 'Pausing before the next point or step…'}>
    The outputs stay as they are{bench.trips.length ? ', and the trips are still watched' : ''}.
  </Notice>
{/if}

{#if run.unearned && !ended}<Notice tone="warn">{run.unearned}</Notice>{/if}

<div class="panes">
  <div class="stack">
    <StepList
      {steps}
      {shown}
      {current}
      simulated={run.simulated}
      onshow={(at) => (browsed = at === current ? null : at)}
    />
    {#if bench.trips.length && !ended && !run.rehearsal}<Trips trips={bench.trips} />{/if}
    <Faults faults={bench.faults} />
  </div>
  {#if visited}
    {#key browsed}
      <div class="stack loose scroll">
        <div>
          <button class={{ primary: run.prompt }} onclick={() => (browsed = null)}>
            Back to the {ended ? 'result' : run.prompt ? 'step that is waiting for you' : 'current step'}
          </button>
        </div>
        <StepCard focus item={visited.item} label={visited.label} simulated={run.simulated}>
          {#if !visited.item.attempts.length}<p class="muted">Not reached.</p>{/if}
        </StepCard>
      </div>
    {/key}
  {/if}
  <!-- Hidden rather than removed, so that a look at another step loses nothing that was typed. -->
  {#key `${current} ${ended}`}
    <div class="stack loose scroll" hidden={visited !== undefined}>
      {#if focus}
        <StepCard focus item={focus.item} label={focus.label} simulated={run.simulated}>
          <RunProgress {run} />
          {#if stepLease}<LeaseOutput lease={stepLease} asking={run.prompt !== null} />{/if}
          {#if run.prompt}
            {#key run.prompt.id}<PromptPanel
                prompt={run.prompt}
                step={focus.item.step}
                attempt="{run.id} {current} {focus.item.attempts.length}"
                {ways}
                lease={stepLease}
              />{/key}
          {:else if run.pause !== 'paused' && (!stepLease || stepLease.status === 'ended')}
            <p class="muted" role="status">{run.activity ?? 'Working'}…</p>
          {/if}
        </StepCard>
        {#if earlier}<StepCard
            item={earlier.item}
            label="Last readings, step {earlier.number}"
            simulated={run.simulated}
          />{/if}
      {:else if ended}
        <RunResult {run}><Aftermath {run} {project} /></RunResult>
        {#if ownLease && (ownLease.exitCode !== 0 || ownLease.fault)}<section class="card">
            <LeaseOutput lease={ownLease} />
          </section>{/if}
      {:else if run.status === 'ending'}
        <Notice tone="info" title="Making the bench safe and writing the record…">{run.ending?.detail}</Notice>
        {#if ownLease && ownLease.status !== 'ended'}<section class="card">
            <LeaseOutput lease={ownLease} />
          </section>{/if}
      {:else}
        <Notice tone="info" title="{run.activity ?? 'Starting'}…" />
      {/if}
    </div>
  {/key}
</div>

<style>
  .row {
    min-height: 2.25rem;
  }
  progress {
    width: 12rem;
  }
</style>
