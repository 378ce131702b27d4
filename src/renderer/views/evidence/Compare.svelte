<script lang="ts">
  import type { SeriesView } from '../../../shared/model/capture'
  import type { Filter } from '../../../shared/model/evidence'
  import { baseName } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import { breaks } from '../../series/lanes'
  import SeriesChart from '../../series/SeriesChart.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notes from '../../ui/Notes.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Status from '../../ui/Status.svelte'
  import { chartable } from './records'

  const MOST = 200

  let { first, revision, filter }: { first: string; revision: string; filter: Filter } = $props()
  let picked = $state<(string | undefined)[]>([])

  const page = new Query(() => (void revision, app.call('evidence.page', { filter, most: MOST, comparedWith: first })))
  const offers = $derived(
    (page.value?.entries ?? [])
      .flatMap(({ id, record, run, kind }) =>
        (record ? chartable(record) : []).map((source) => {
          const remarks = [run?.serial, (kind === 'Simulation' || kind === 'Imported') && kind.toLowerCase()]
          return { source, run, label: [`${id} ${baseName(source)}`, ...remarks].filter(Boolean).join(' · ') }
        }),
      )
      .filter(({ source }) => source === first || baseName(source) !== 'readings.csv'),
  )
  const offerOf = (source: string | undefined): (typeof offers)[number] | undefined =>
    offers.find((offer) => offer.source === source)
  const a = $derived(offerOf(picked[0]) ?? offerOf(first) ?? offers[0])
  const others = $derived(offers.filter(({ source }) => source !== a?.source))
  /** The same step's file from another run is the likeliest partner. */
  const b = $derived(
    others.find(({ source }) => source === picked[1]) ??
      others.find(({ source }) => baseName(source) === baseName(a?.source ?? '')) ??
      others[0],
  )
  const sources = $derived([a, b].flatMap((offer) => offer ?? []))
  const views = new Query(() =>
    Promise.all(sources.map(({ source }) => app.call('series.view', { source, columns: 1 }))),
  )
  const axes = $derived(views.value?.map(({ info: { axis } }) => (axis ? axis.unit || axis.name : 'time')) ?? [])
  const notes = $derived(
    views.value?.flatMap(({ info }, at) => info.notes?.map((note) => `${at ? 'Second' : 'First'}: ${note}`) ?? []) ??
      [],
  )

  /** Of the whole capture, whatever part of it the chart shows. */
  const brokenIn = (view: SeriesView | undefined): string[] =>
    view?.info.channels.flatMap(({ name, limit }, at) =>
      breaks(limit, view.traces[at]?.statistics ?? null) ? name : [],
    ) ?? []
</script>

<section class="card stack" aria-label="Compare captures">
  <h2>Compare captures</h2>
  <FailureNotice failure={page.failure} />
  {#if page.value && page.value.counts.all > page.value.entries.length}
    <p class="muted small">These are the files of the newest {MOST} records. Search or filter to reach older ones.</p>
  {/if}
  {#if a && b}
    <div class="row sides">
      {#each [offers, others] as list, side (side)}
        <div class="stack tight grow" role="group" aria-label="{side ? 'Second' : 'First'} capture">
          <label class="field">
            <span>{side ? 'Second' : 'First'}</span>
            <select bind:value={() => sources[side]?.source, (source) => (picked[side] = source)}>
              {#each list as { source, label }, at (at)}<option value={source}>{label}</option>{/each}
            </select>
          </label>
          {const { run } = $derived(sources[side] ?? a)}
          {const broken = $derived(brokenIn(views.value?.[side]))}
          <p class="row small">
            {#if run?.verdict}Its run: <Status value={run.verdict} simulated={run.simulated} />{/if}
            {#if broken.length}<strong class="wrong">Outside its limit: {broken.join(', ')}</strong>{/if}
          </p>
        </div>
      {/each}
    </div>
    <FailureNotice failure={views.failure} />
    {#if axes[0] !== axes[1]}
      <Notice tone="warn" title="These two have no axis in common.">
        One runs along {axes[0]}, and the other along {axes[1]}. Pick another.
      </Notice>
    {:else if views.value}
      <SeriesChart sources={sources.map(({ source, label }) => ({ source, label }))} align="start" />
      <Notes {notes} />
    {/if}
  {:else if page.value}
    <p class="muted">
      It takes two captures or CSV files among the records listed. Record one under Live, import a CSV, or clear the
      filters.
    </p>
  {/if}
</section>

<style>
  section {
    flex: 1 0 auto;
  }
  .sides {
    align-items: start;
  }
</style>
