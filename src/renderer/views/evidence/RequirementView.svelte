<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import FileLinks from '../../source/FileLinks.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import RequirementStatus from '../../ui/RequirementStatus.svelte'
  import Status from '../../ui/Status.svelte'
  import AcrossRuns from './AcrossRuns.svelte'
  import type { Entry } from './filter'
  import { gist } from './records'

  const PAGE = 50

  interface Props {
    id: string
    project: ProjectState
    entries: Entry[]
    filtered: boolean
  }
  let { id, project, entries, filtered }: Props = $props()
  let most = $state(PAGE)

  const requirement = $derived(project.requirements.find((each) => each.id === id))
  const bearing = $derived(entries.filter(({ requirements }) => requirements.includes(id)))
</script>

<section class="card stack" aria-label="Requirement {id}">
  {#if requirement}
    <div class="row">
      <h2>{id}</h2>
      <span class="grow"><RequirementStatus {requirement} /></span>
      <SourceLink source={requirement.source} />
    </div>
    <p><Markdown inline text={requirement.criterion} file={requirement.source.file} /></p>
    {#if requirement.note}<p class="muted small">{requirement.note}</p>{/if}
    {#if bearing.length}
      <table class="small">
        <thead><tr><th>Record</th><th>Kind</th><th>Result as a whole</th><th>Files</th></tr></thead>
        <tbody>
          {#each bearing.slice(0, most) as { id: named, record, run, kind, verdict }, at (at)}
            <tr>
              <td class="nowrap">
                <button class="link" onclick={() => (nav.evidence = { record: named })}>{named}</button>
                {#if requirement.evidence.includes(named)}<span class="muted">cited</span>{/if}
              </td>
              <td class="nowrap">{kind}</td>
              <td>
                {#if run}
                  <span class="row">
                    {#if run.verdict}<Status value={run.verdict} simulated={run.simulated} />{/if}
                    <button class="link" onclick={() => (nav.evidence = { run: run.id })}>
                      Run of {dateTime(run.startedAt)}
                    </button>
                    {run.serial}
                  </span>
                {:else if record}
                  {verdict ? `Says ${verdict}. ` : ''}{gist(record)}
                {/if}
              </td>
              <td><FileLinks files={record?.files ?? []} /></td>
            </tr>
          {/each}
        </tbody>
      </table>
      {#if bearing.length > most}<div><button onclick={() => (most += PAGE)}>Show older records</button></div>{/if}
    {:else}
      <p class="muted">
        {filtered
          ? 'None of its records match the filters.'
          : 'No record names it yet. Run its steps, or import a CSV.'}
      </p>
    {/if}
  {:else}
    <h2>{id} is no longer among the requirements</h2>
  {/if}
</section>
{#if bearing.some(({ run }) => run)}<AcrossRuns first="" {project} {entries} {filtered} requirement={id} />{/if}

<style>
  section {
    flex: none;
  }
</style>
