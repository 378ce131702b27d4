<script lang="ts">
  import { isTraffic } from '../../../shared/model/lease'
  import { baseName } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import KeptTraffic from '../../run/KeptTraffic.svelte'
  import FileLinks from '../../source/FileLinks.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import RecordLink from '../../ui/RecordLink.svelte'
  import FileCharts from './FileCharts.svelte'
  import { bodyOf, chartable, gist } from './records'

  let { id, revision }: { id: string; revision: string } = $props()

  const query = new Query(async () => ({ revision, ...(await app.call('evidence.record', { id })) }))
  const record = $derived(query.value?.record)
  const run = $derived(query.value?.run)
  const related = $derived(query.value?.related ?? [])
</script>

<article class="card stack rigid" aria-label="Record {id}">
  {#if record}
    <div class="row">
      <h2 class="grow">{id} {record.title || (Object.keys(record.fields).length ? gist(record) : '')}</h2>
      <SourceLink source={record.source} />
      {#if run}<button onclick={() => (nav.evidence = { run: run.id })}>See its run</button>{/if}
    </div>
    <Markdown lines text={bodyOf(record)} file={record.source.file} />
    <dl class="facts">
      {#if related.length}
        <dt>Names</dt>
        <dd class="row small">
          {#each related as other, at (at)}<RecordLink record={other} />{/each}
        </dd>
      {/if}
      {#if record.files.length}
        <dt>Files</dt>
        <dd><FileLinks files={record.files} /></dd>
      {/if}
    </dl>
  {:else if query.failure}
    <FailureNotice failure={query.failure} />
  {:else if query.value?.revision !== revision}
    <p class="muted">Reading the records…</p>
  {:else}
    <h2>{id} is not among the records</h2>
    <p>It may have been archived, or its id mistyped. Look for it under <code>records/</code>.</p>
  {/if}
</article>
{#if record}<FileCharts files={chartable(record)} />{/if}
{#each record?.files.filter(isTraffic) ?? [] as path (path)}
  <section class="card stack rigid" aria-label={baseName(path)}>
    <h3>Traffic</h3>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="stack scroll traffic" tabindex="0" role="log" aria-label="Traffic"><KeptTraffic {path} /></div>
  </section>
{/each}

<style>
  .traffic {
    max-height: 22rem;
  }
</style>
