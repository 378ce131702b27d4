<script lang="ts">
  import type { WorkspaceState } from '../../../shared/api'
  import { nav } from '../../core/navigation.svelte'
  import Coverage from './Coverage.svelte'
  import Index from './Index.svelte'
  import PastRun from './PastRun.svelte'
  import RecordView from './RecordView.svelte'

  let { project }: WorkspaceState = $props()
  const shown = $derived(nav.evidence)
</script>

<div class="view fixed">
  <h1>Evidence</h1>
  <div class="panes">
    <Index {project} />
    {#key shown}
      <div class="stack loose scroll">
        {#if !shown}
          <Coverage {project} />
        {:else if 'run' in shown}
          <PastRun id={shown.run} {project} />
        {:else}
          <RecordView id={shown.record} {project} />
        {/if}
      </div>
    {/key}
  </div>
</div>
