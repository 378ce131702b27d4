<script lang="ts">
  import type { WorkspaceState } from '../../../shared/api'
  import { isLooping } from '../../../shared/model/loop'
  import Controls from './Controls.svelte'
  import Milestones from './milestones/Milestones.svelte'
  import { board } from './milestones/board-state.svelte'
  import PastRuns from './PastRuns.svelte'
  import Start from './Start.svelte'
  import Work from './Work.svelte'

  let { loop, project }: WorkspaceState = $props()

  const run = $derived(loop.run)
  let page = $state<'run' | 'start' | 'past'>('run')
  const back = (): void => {
    page = 'run'
  }
</script>

{#if board.shown}
  <Milestones />
{:else if page === 'past'}
  <PastRuns onback={back} />
{:else if !run || (page === 'start' && !isLooping(run))}
  <div class="view">
    <header class="row apart">
      <h1>Loop</h1>
      <button onclick={() => (board.shown = true)}>Milestones</button>
    </header>
    <Start {project} onstarted={back} onback={run ? back : undefined} />
  </div>
{:else}
  <div class="view fixed">
    <Controls {run} onagain={() => (page = 'start')} onpast={() => (page = 'past')} />
    {#key run.id}<Work {run} />{/key}
  </div>
{/if}
