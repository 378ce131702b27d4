<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import RunResult from '../../run/RunResult.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { id, project }: { id: string; project: ProjectState } = $props()
  const verdict = $derived(project.runs.find((run) => run.id === id)?.verdict)
  const run = new Query(() => (void verdict, app.call('run.read', { id })))
</script>

<FailureNotice failure={run.failure} />
{#if run.value}<RunResult run={run.value} everyStep />{/if}
