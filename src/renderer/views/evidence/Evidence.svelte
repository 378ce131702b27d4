<script lang="ts">
  import type { WorkspaceState } from '../../../shared/api'
  import { NO_FILTER } from '../../../shared/model/evidence'
  import type { Scope } from '../../../shared/model/export'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import AcrossRuns from './AcrossRuns.svelte'
  import Compare from './Compare.svelte'
  import Coverage from './Coverage.svelte'
  import ExportDialog from './ExportDialog.svelte'
  import Filters from './Filters.svelte'
  import ImportDialog from './ImportDialog.svelte'
  import Index from './Index.svelte'
  import PastRun from './PastRun.svelte'
  import { isFiltered, PAGE, revisionOf } from './records'
  import RecordView from './RecordView.svelte'
  import RequirementView from './RequirementView.svelte'

  let { project }: WorkspaceState = $props()
  let filter = $state({ ...NO_FILTER })
  let most = $state(PAGE)
  let exporting = $state(false)
  let chooser: HTMLInputElement
  /** The files that wait to be imported, one after another. */
  let offered = $state.raw<File[]>([])

  const shown = $derived(nav.evidence)
  const revision = $derived(revisionOf(project))
  const asked = $derived({ ...filter })
  const page = new Query(() => (void revision, app.call('evidence.page', { filter: asked, most })))
  const filtered = $derived(isFiltered(filter))
  const scope = $derived<Scope>(
    filter.unit ? { of: 'unit', name: filter.unit } : filter.lot ? { of: 'lot', name: filter.lot } : { of: 'counted' },
  )

  function choose(): void {
    offered = [...(chooser.files ?? [])]
    chooser.value = ''
  }

  function drag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return
    event.preventDefault()
    if (event.type === 'drop') offered = [...offered, ...event.dataTransfer.files]
  }
</script>

<svelte:document ondragover={drag} ondrop={drag} />

<div class="view fixed">
  <div class="row">
    <h1 class="grow">Evidence</h1>
    <input type="file" accept=".csv,.tsv,.txt,.lvm,.dat" multiple hidden bind:this={chooser} onchange={choose} />
    <button title="Or drop a file here" onclick={() => chooser.click()}>Import a CSV…</button>
    <button onclick={() => (exporting = true)}>Export…</button>
  </div>
  <Filters choices={page.value?.choices} bind:filter />
  <FailureNotice failure={page.failure} />
  {#if page.value}
    <div class="panes">
      <Index {...page.value} {filtered} bind:most />
      {#key shown}
        <div class="stack loose scroll">
          {#if !shown}
            <Coverage {project} namedIn={page.value.namedIn} />
          {:else if 'run' in shown}
            <PastRun id={shown.run} {project} />
          {:else if 'record' in shown}
            <RecordView id={shown.record} {revision} />
          {:else if 'requirement' in shown}
            <RequirementView id={shown.requirement} {project} {revision} filter={asked} />
          {:else if 'trend' in shown}
            <AcrossRuns first={shown.trend} {revision} filter={asked} />
          {:else}
            <Compare first={shown.compare} {revision} filter={asked} />
          {/if}
        </div>
      {/key}
    </div>
  {:else if !page.failure}
    <p class="muted">Reading the records…</p>
  {/if}
</div>

{#if exporting}<ExportDialog runs={project.runs} {scope} onclose={() => (exporting = false)} />{/if}

{#key offered[0]}
  {#if offered[0]}<ImportDialog file={offered[0]} {project} onclose={() => (offered = offered.slice(1))} />{/if}
{/key}

<style>
  .view {
    gap: 0.6rem;
  }
</style>
