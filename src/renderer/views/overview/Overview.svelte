<script lang="ts">
  import type { WorkspaceState } from '../../../shared/api'
  import Markdown from '../../markdown/Markdown.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import SetupOffer from '../setup/SetupOffer.svelte'
  import Continuity from './Continuity.svelte'
  import Findings from './Findings.svelte'
  import LoopNews from './LoopNews.svelte'
  import NextThing from './NextThing.svelte'
  import PhaseTrack from './PhaseTrack.svelte'
  import Problems from './Problems.svelte'
  import Requirements from './Requirements.svelte'

  let { project, gate, ...rest }: WorkspaceState = $props()
</script>

<div class="view">
  <h1>{project.title}</h1>
  <LoopNews {project} {gate} {...rest} />
  <SetupOffer {project} />
  <PhaseTrack {project} />
  <NextThing {project} {gate} {...rest} />
  <div class="columns">
    <div class="stack loose">
      {#if project.signOff.findings.length}<Findings findings={project.signOff.findings} />{/if}
      <Requirements requirements={project.requirements} candidate={gate.candidate} />
      {#if project.humanRequest}
        {const { value, source } = $derived(project.humanRequest)}
        <section class="card stack" aria-label="Human action required">
          <div class="row apart">
            <h2>What the project asks of you</h2>
            <SourceLink {source} />
          </div>
          <Markdown text={value} file={source.file} />
        </section>
      {/if}
    </div>
    <div class="stack loose">
      {#if project.objective}
        {const { value, source } = $derived(project.objective)}
        <section class="card stack" aria-label="Objective">
          <div class="row apart">
            <h2>Objective</h2>
            <SourceLink {source} />
          </div>
          <div class="small"><Markdown text={value} file={source.file} /></div>
        </section>
      {/if}
      <Problems problems={project.problems} omitted={project.omittedProblems} />
      <Continuity {project} />
    </div>
  </div>
</div>
