<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import Markdown from '../../markdown/Markdown.svelte'
  import SourceLink from '../../source/SourceLink.svelte'

  let { project }: { project: ProjectState } = $props()
  const { owner, inFlight, attempts, effortLimit, ruledOut } = $derived(project.continuity)
  const entries = $derived(
    [
      { label: 'Owner and checkpoint', entry: owner },
      { label: 'In flight', entry: inFlight },
      { label: 'Attempts on this gap', entry: attempts },
      { label: 'Effort limit', entry: effortLimit },
      { label: 'Last applied input', entry: project.lastAppliedInput },
      ...ruledOut.map((entry) => ({ label: 'Ruled out', entry })),
    ].flatMap(({ label, entry }) => (entry ? [{ label, ...entry }] : [])),
  )
</script>

<section class="card stack" aria-label="Loop continuity">
  <h2>Loop continuity</h2>
  {#each entries as { label, value, source }, at (at)}
    <div class="small">
      <p class="row apart"><span class="muted">{label}</span><SourceLink {source} /></p>
      <Markdown inline text={value} file={source.file} />
    </div>
  {:else}
    <p class="small muted">Nothing is recorded. An agent keeps its place under "Loop continuity" in STATE.md.</p>
  {/each}
</section>
