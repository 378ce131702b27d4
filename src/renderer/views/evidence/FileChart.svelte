<script lang="ts">
  import { isCapture } from '../../../shared/model/capture'
  import { NOTHING_TO_CHART } from '../../../shared/model/table'
  import { baseName, dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import SeriesChart from '../../series/SeriesChart.svelte'
  import AlteredNotice from '../../source/AlteredNotice.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notes from '../../ui/Notes.svelte'

  let { source }: { source: string } = $props()

  const view = new Query(() => app.call('series.view', { source, columns: 1 }))
  const info = $derived(view.value?.info)
  const task = new Task()
  let csv = $state('')
  const writeCsv = (): Promise<void> => task.run(async () => (csv = (await app.call('series.csv', { source })).path))
</script>

<div class="row">
  <h3>{baseName(source)}</h3>
  <span class="muted small grow">{info?.startedAt ? `From ${dateTime(info.startedAt)}` : ''}</span>
  {#if csv}
    <span class="small" role="status">Written to <SourceLink source={{ file: csv }} label={csv} /></span>
  {:else if isCapture(source)}
    <button disabled={task.busy} onclick={writeCsv}>{task.busy ? 'Writing…' : 'Write its CSV'}</button>
  {:else}
    <button onclick={() => (nav.source = { file: source })}>See the file</button>
  {/if}
  <button onclick={() => (nav.evidence = { compare: source })}>Compare…</button>
</div>
{#if view.failure?.message.includes(NOTHING_TO_CHART)}
  <p class="muted">{NOTHING_TO_CHART}</p>
{:else}
  <FailureNotice failure={view.failure ?? task.failure} />
{/if}
{#if info}
  <SeriesChart sources={[{ source }]}><Notes notes={info.notes ?? []} /></SeriesChart>
{:else if view.failure}
  <AlteredNotice files={[source]} />
{:else}
  <p class="muted" role="status">Reading the file…</p>
{/if}
