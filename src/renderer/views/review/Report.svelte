<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { project }: { project: ProjectState } = $props()
  const file = new Query(async () => (project.report ? app.call('workspace.file', { path: project.report }) : null))
</script>

<FailureNotice failure={file.failure} />
{#if !project.report}
  <p class="card">This workspace has no report. Have the project write one to <code>outputs/REPORT.md</code>.</p>
{:else if file.value?.kind === 'text'}
  <article class="card" aria-label="Report"><Markdown text={file.value.text} file={project.report} /></article>
{/if}
