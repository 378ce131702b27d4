<!-- The run's status, what it has spent, and its buttons. -->
<script lang="ts">
  import { describeCost } from '../../../shared/cost'
  import { isLooping, type LoopRun } from '../../../shared/model/loop'
  import { span } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Tag from '../../ui/Tag.svelte'
  import { place } from './milestones/place.svelte'
  import { standingOf } from './words'

  let { run, onagain }: { run: LoopRun; onagain(): void } = $props()

  const task = new Task()
  const { budget } = $derived(run)
  const paused = $derived(run.status === 'paused' || run.status === 'pausing')
  const awaits = $derived(run.status === 'waiting' || run.outcome === 'awaiting_review')
  const troubled = $derived(run.status === 'interrupted' || run.outcome === 'blocked' || run.outcome === 'stalled')
  const approved = $derived(app.gate?.grant?.status === 'live')
</script>

{#snippet onward()}
  <button class="primary" onclick={() => nav.go(approved ? 'Overview' : 'Review')}>
    Go to {approved ? 'Overview' : 'Review'}
  </button>
{/snippet}

<header class="row apart">
  <div class="row">
    <h1 aria-live="polite">Loop: {standingOf(run)}</h1>
    <Tag>{run.agent}</Tag>
    <Tag>{run.pattern}</Tag>
    <Tag tone={run.confined ? 'plain' : 'warn'}>{run.confined ? 'confined' : 'unconfined'}</Tag>
  </div>
  <div class="row">
    {#if run.pattern !== 'milestone'}<button onclick={() => (place.onBoard = true)}>Milestones</button>{/if}
    {#if isLooping(run)}
      {#if paused || run.status === 'running'}
        <button onclick={() => task.run(() => app.call('loop.pause', { paused: !paused }))}>
          {paused ? 'Resume' : 'Pause'}
        </button>
      {/if}
      <button disabled={run.status === 'stopping'} onclick={() => app.call('loop.stop', {})}>Stop the loop</button>
    {:else}
      <button class={{ primary: !awaits }} onclick={onagain}>
        {run.status === 'interrupted' ? 'Resume…' : 'Start again…'}
      </button>
    {/if}
  </div>
</header>
<dl class="row budget small" aria-label="Budget">
  <dt>Iterations</dt>
  <dd>{budget.runs} of {budget.maxRuns}</dd>
  <dt>Cost</dt>
  <dd>{describeCost(budget.cost)}; limit ${budget.maxCost.toFixed(2)}</dd>
  <dt>Time</dt>
  <dd>{span(budget.elapsedMs)} of {span(budget.maxTimeMs)}</dd>
  {#if run.status === 'running' && run.reason}<dt>Now</dt>
    <dd>{run.reason}</dd>{/if}
</dl>
<FailureNotice failure={task.failure ?? run.failure} />
{#if run.reason && !run.failure && run.status !== 'running'}
  <Notice tone={troubled ? 'warn' : 'info'} actions={awaits ? onward : undefined}>
    <p class="reason scroll">{run.reason}</p>
  </Notice>
{/if}

<style>
  .budget {
    margin-top: -0.6rem;
  }
  dt {
    color: var(--muted);
  }
  dd {
    margin-right: 1rem;
    font-variant-numeric: tabular-nums;
  }
  .reason {
    max-height: 6em;
    white-space: pre-line;
  }
</style>
