<!-- The run's status, what it has spent, and its buttons. -->
<script lang="ts">
  import { isTroubled } from '../../../shared/model/bench'
  import { isLooping, type LoopRun } from '../../../shared/model/loop'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import { board } from './milestones/board-state.svelte'
  import RunTags from './RunTags.svelte'
  import Standing from './Standing.svelte'
  import { standingOf } from './words'

  let { run, onagain, onpast }: { run: LoopRun; onagain(): void; onpast(): void } = $props()

  const task = new Task()
  const paused = $derived(run.status === 'paused' || run.status === 'pausing')
  const awaits = $derived(run.status === 'waiting' || run.outcome === 'awaiting_review')
  /** The banner above then has what to press. */
  const unsafe = $derived(isTroubled(app.bench?.state ?? null))
  const onReview = $derived(app.gate?.grant?.status !== 'live' || app.loop?.request?.kind === 'approval')
  const onward = $derived(onReview ? 'Review' : 'Overview')
</script>

{#snippet go()}
  <button class="primary" onclick={() => nav.go(onward)}>Go to {onward}</button>
  {#if run.status === 'waiting' && app.loop?.request}
    <button class="quiet" onclick={() => task.add(() => app.call('loop.dismiss', {}))}>Dismiss the request</button>
  {/if}
{/snippet}

<header class="row apart">
  <div class="row">
    <h1 aria-live="polite">Loop: {standingOf(run)}</h1>
    <RunTags {run} />
  </div>
  <div class="row">
    <button onclick={onpast}>Past runs</button>
    {#if run.pattern !== 'milestone'}<button onclick={() => (board.shown = true)}>Milestones</button>{/if}
    {#if isLooping(run)}
      {#if paused || run.status === 'running' || run.status === 'limited'}
        <button onclick={() => task.run(() => app.call('loop.pause', { paused: !paused }))}>
          {paused ? 'Resume' : 'Pause'}
        </button>
      {/if}
      <button disabled={run.status === 'stopping'} onclick={() => task.add(() => app.call('loop.stop', {}))}>
        Stop the loop
      </button>
    {:else}
      <button class={{ primary: !awaits }} onclick={onagain}>
        {run.status === 'interrupted' ? 'Resume…' : 'Start again…'}
      </button>
    {/if}
  </div>
</header>
<Standing {run} actions={awaits && !unsafe ? go : undefined} />
<FailureNotice failure={task.failure} />
