<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import Notice from '../../ui/Notice.svelte'

  let { project }: { project: ProjectState } = $props()
  const bare = $derived(!project.phase && !project.objective && !project.report && !project.requirements.length)
</script>

{#if bare && !app.busy && !app.held}
  <Notice tone="info" title="This folder is not set up as a project yet.">
    Four questions give it an objective, requirements and a plan. Nothing in it is overwritten.
    {#snippet actions()}
      <button class="primary" onclick={() => (nav.setup = { folder: project.root })}>Set it up</button>
    {/snippet}
  </Notice>
{/if}
