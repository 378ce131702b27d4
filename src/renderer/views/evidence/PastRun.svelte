<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import RunResult from '../../run/RunResult.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import ExportDialog from './ExportDialog.svelte'

  let { id, project }: { id: string; project: ProjectState } = $props()
  let exporting = $state(false)
  const verdict = $derived(project.runs.find((run) => run.id === id)?.verdict)
  const run = new Query(() => (void verdict, app.call('run.read', { id })))
</script>

<FailureNotice failure={run.failure} />
{#if run.value}
  <RunResult run={run.value} everyStep>
    {#if run.value.verdict}<div class="row">
        <button onclick={() => (exporting = true)}>Export this run…</button>
      </div>{/if}
  </RunResult>
{/if}
{#if exporting}<ExportDialog
    runs={project.runs}
    scope={{ of: 'run', name: id }}
    onclose={() => (exporting = false)}
  />{/if}
