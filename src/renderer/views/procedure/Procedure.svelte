<script lang="ts">
  import type { WorkspaceState } from '../../../shared/api'
  import { nav } from '../../core/navigation.svelte'
  import Plan from './Plan.svelte'
  import Walk from './Walk.svelte'

  let { project, gate, bench, run, lease }: WorkspaceState = $props()
</script>

<div class="view fixed">
  {#if run && (run.status !== 'ended' || run.id !== nav.dismissedRun)}
    {#key run.id}<Walk {run} {project} {bench} {lease} approval={gate.grant} />{/key}
  {:else}
    {#key nav.procedure}<Plan kind={nav.procedure} {project} {bench} {run} />{/key}
  {/if}
</div>
