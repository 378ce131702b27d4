<script lang="ts">
  import type { WorkspaceState } from '../../../shared/api'
  import { isLooping } from '../../../shared/model/loop'
  import Weakened from '../../ui/Weakened.svelte'
  import { BOARDS } from './boards'
  import Controls from './Controls.svelte'
  import Detail from './Detail.svelte'
  import Iterations from './Iterations.svelte'
  import Milestones from './milestones/Milestones.svelte'
  import { place } from './milestones/place.svelte'
  import Start from './Start.svelte'
  import Steer from './Steer.svelte'

  let { loop, project }: WorkspaceState = $props()

  const run = $derived(loop.run)
  const boards = $derived([run?.pattern, run?.claw?.inner].flatMap((name) => (name && BOARDS[name]) ?? []))
  /** Null shows the iterations. */
  let tab = $state<number | null>(0)
  const Board = $derived(tab === null ? undefined : (boards[tab] ?? boards[0]))
  let setting = $state(false)
  /** Null follows the newest iteration. */
  let picked = $state.raw<{ run: string; number: number } | null>(null)
  const iteration = $derived(run?.iterations.at(picked?.run === run.id ? picked.number - 1 : -1))

  function pick(number: number): void {
    picked = run && number < run.iterations.length ? { run: run.id, number } : null
  }
</script>

{#if place.onBoard}
  <Milestones />
{:else if !run || (setting && !isLooping(run))}
  <div class="view">
    <header class="row apart">
      <h1>Loop</h1>
      <button onclick={() => (place.onBoard = true)}>Milestones</button>
    </header>
    <Start {project} onstarted={() => (setting = false)} onback={run ? () => (setting = false) : undefined} />
  </div>
{:else}
  <div class="view fixed">
    <Controls {run} onagain={() => (setting = true)} />
    <Weakened weakened={run.weakened} />
    {#if boards.length}
      <div class="tabs" role="group" aria-label="Part">
        {#each boards as board, at (at)}
          <button aria-pressed={board === Board} onclick={() => (tab = at)}>{board.label}</button>
        {/each}
        <button aria-pressed={!Board} onclick={() => (tab = null)}>Iterations</button>
      </div>
    {/if}
    {#if Board}
      <Board.component {run} onpick={(number) => (pick(number), (tab = null))} />
    {:else}
      <div class="panes">
        <div class="stack">
          <Iterations {run} current={iteration?.number} onpick={pick} />
          <Steer />
        </div>
        {#if iteration}
          {#key `${run.id} ${iteration.number}`}<Detail {iteration} />{/key}
        {:else}
          <p class="card muted">{isLooping(run) ? 'The first iteration appears here.' : 'No iteration was needed.'}</p>
        {/if}
      </div>
    {/if}
  </div>
{/if}

<style>
  .tabs {
    align-self: start;
  }
</style>
