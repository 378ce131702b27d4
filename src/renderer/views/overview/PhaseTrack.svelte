<script lang="ts">
  import { PHASES } from '../../../shared/model/workspace'
  import type { ProjectState } from '../../../shared/model/project'
  import { PHASE_NAMES } from '../../core/format'
  import SourceLink from '../../source/SourceLink.svelte'
  import Notice from '../../ui/Notice.svelte'

  let { project }: { project: ProjectState } = $props()
  const TRACK = PHASES.filter((phase) => phase !== 'BLOCKED')
  const reached = $derived(TRACK.findIndex((phase) => phase === project.phase?.value))
</script>

<ol class="bare small" aria-label="Phases">
  {#each TRACK as phase, at (phase)}
    <li class={{ passed: at < reached }} aria-current={at === reached && 'step'}>
      {#if at === reached && project.phase}
        <SourceLink source={project.phase.source} label={PHASE_NAMES[phase]} />
      {:else}
        {PHASE_NAMES[phase]}
      {/if}
    </li>
  {/each}
</ol>
{#if !project.phase}
  <p class="small muted">No phase is stated. Name one under "Status" in STATE.md.</p>
{:else if project.phase.value === 'BLOCKED'}
  <Notice tone="warn" title="The project is BLOCKED.">See why at <SourceLink source={project.phase.source} /></Notice>
{:else if !project.phaseHolds}
  <Notice tone="warn" title="STATE.md says VALIDATED, but that does not hold.">
    It needs a sign-off of this candidate, with nothing that has failed or changed since. See what is next, below.
  </Notice>
{/if}

<style>
  ol {
    display: grid;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
    gap: 4px;
  }
  li {
    padding-top: 0.35rem;
    border-top: 4px solid var(--line);
    color: var(--muted);
  }
  .passed {
    border-color: var(--line-strong);
  }
  [aria-current='step'] {
    border-color: var(--accent);
    font-weight: 600;
  }
  @media (max-width: 700px) {
    ol {
      grid-auto-columns: auto;
    }
    li {
      min-width: 1.5rem;
    }
    li:not([aria-current='step']) {
      font-size: 0;
    }
  }
</style>
