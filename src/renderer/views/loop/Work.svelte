<!-- What a run has done: its pattern's boards, and its iterations. -->
<script lang="ts">
  import { isLooping, type LoopRun } from '../../../shared/model/loop'
  import Tabs from '../../ui/Tabs.svelte'
  import Weakened from '../../ui/Weakened.svelte'
  import { BOARDS } from './boards'
  import Detail from './Detail.svelte'
  import Iterations from './Iterations.svelte'
  import Steer from './Steer.svelte'

  const LIST = 'Iterations'

  let { run, past = false }: { run: LoopRun; past?: boolean } = $props()

  // The milestones' board shows how they stand today.
  const patterns = $derived([run.pattern, run.claw?.inner].filter((name) => !past || name !== 'milestone'))
  const boards = $derived(patterns.flatMap((name) => (name && BOARDS[name]) ?? []))
  let tab = $state<string>()
  const Board = $derived(tab === LIST ? undefined : (boards.find(({ label }) => label === tab) ?? boards[0]))
  /** Null follows the newest iteration. */
  let picked = $state<number | null>(null)
  const iteration = $derived(run.iterations.at(picked ? picked - 1 : -1))

  function pick(number: number): void {
    picked = number < run.iterations.length ? number : null
    tab = LIST
  }
</script>

<Weakened weakened={run.weakened} />
{#if boards.length}
  <div>
    <Tabs
      label="Part"
      options={[...boards.map(({ label }) => label), LIST]}
      value={Board?.label ?? LIST}
      onpick={(label) => (tab = label)}
    />
  </div>
{/if}
<div class="stack work">
  {#if Board}
    <Board.component {run} onpick={pick} />
  {:else}
    <div class="panes">
      <div class="stack">
        <Iterations {run} current={iteration?.number} onpick={pick} />
        {#if !past}<Steer />{/if}
      </div>
      {#if iteration}
        {#key iteration.number}<Detail run={run.id} {iteration} />{/key}
      {:else}
        <p class="card muted">{isLooping(run) ? 'The first iteration appears here.' : 'No iteration was begun.'}</p>
      {/if}
    </div>
  {/if}
</div>

<style>
  /* Under a long reason, the view scrolls. */
  .work {
    flex: 1 1 0;
    min-height: 17rem;
  }
</style>
