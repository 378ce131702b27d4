<script lang="ts">
  import type { Filter } from '../../../shared/model/evidence'
  import type { ProjectState } from '../../../shared/model/project'
  import { wholeWording } from '../../../shared/model/wording'
  import { dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import FileLinks from '../../source/FileLinks.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import RecordLink from '../../ui/RecordLink.svelte'
  import RequirementStatus from '../../ui/RequirementStatus.svelte'
  import Status from '../../ui/Status.svelte'
  import AcrossRuns from './AcrossRuns.svelte'
  import { gist, isFiltered, PAGE } from './records'

  interface Props {
    id: string
    project: ProjectState
    revision: string
    filter: Filter
  }
  let { id, project, revision, filter }: Props = $props()
  let most = $state(PAGE)

  const requirement = $derived(project.requirements.find((each) => each.id === id))
  const page = new Query(() => (void revision, app.call('evidence.page', { filter, requirement: id, most })))
  const bearing = $derived(page.value?.entries ?? [])
</script>

<section class="card stack rigid" aria-label="Requirement {id}">
  {#if requirement}
    <div class="row">
      <h2>{id}</h2>
      <span class="grow"><RequirementStatus {requirement} /></span>
      <SourceLink source={requirement.source} />
    </div>
    <p><Markdown inline text={wholeWording(requirement)} file={requirement.source.file} /></p>
    {#if requirement.note}<p class="muted small">{requirement.note}</p>{/if}
    <FailureNotice failure={page.failure} />
    {#if bearing.length}
      <table class="small">
        <thead><tr><th>Record</th><th>Kind</th><th>Result as a whole</th><th>Files</th></tr></thead>
        <tbody>
          {#each bearing.slice(0, most) as { id: named, record, run, kind, verdict }, at (at)}
            <tr>
              <td class="nowrap">
                <RecordLink record={named} />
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
      {#if (page.value?.counts.all ?? 0) > most}<div>
          <button onclick={() => (most += PAGE)}>Show older records</button>
        </div>{/if}
    {:else if page.value}
      <p class="muted">
        {isFiltered(filter)
          ? 'None of its records match the filters.'
          : 'No record names it yet. Run its steps, or import a CSV.'}
      </p>
    {/if}
  {:else}
    <h2>{id} is no longer among the requirements</h2>
  {/if}
</section>
{#if page.value?.counts.runs}<AcrossRuns first="" {revision} {filter} requirement={id} />{/if}
