<script lang="ts">
  import type { EvidencePage } from '../../../shared/model/evidence'
  import { capitalise, dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import Status from '../../ui/Status.svelte'
  import Tag from '../../ui/Tag.svelte'
  import { gist, PAGE } from './records'

  let { entries, counts, filtered, most = $bindable() }: EvidencePage & { filtered: boolean; most: number } = $props()

  const runs = $derived(entries.flatMap(({ run, record }) => (run ? { run, record } : [])))
  const groups = $derived(
    Object.entries({ E: 'Evidence records', D: 'Decisions', H: 'Human inputs' }).map(([letter, title]) => ({
      title,
      count: counts[letter as 'E' | 'D' | 'H'],
      records: entries.flatMap(({ record, kind, verdict }) =>
        record?.id.startsWith(letter) ? { record, kind, verdict } : [],
      ),
    })),
  )
  const [page, shownId] = $derived(Object.entries(nav.evidence ?? { requirement: '' })[0] ?? [])
</script>

<nav class="card list scroll small" aria-label="Evidence">
  <button class="item" aria-current={page === 'requirement'} onclick={() => (nav.evidence = null)}>
    <strong>By requirement</strong>
  </button>
  <button class="item" aria-current={page === 'trend'} onclick={() => (nav.evidence = { trend: '' })}>
    <strong>Across runs</strong>
  </button>
  <button class="item" aria-current={page === 'compare'} onclick={() => (nav.evidence = { compare: '' })}>
    <strong>Compare captures</strong>
  </button>
  <h2 class="eyebrow">Runs ({counts.runs})</h2>
  {#each runs.slice(0, most) as { run, record }, at (at)}
    <button class="item" aria-current={shownId === run.id} onclick={() => (nav.evidence = { run: run.id })}>
      <span class="grow">
        <span class="row apart">
          <span><strong>{capitalise(run.procedure)}</strong> <span class="muted">{record?.id}</span></span>
          {#if run.verdict}<Status value={run.verdict} simulated={run.simulated} />{:else}Not finished{/if}
        </span>
        <span class="muted">{dateTime(run.startedAt)}{run.serial ? ` · ${run.serial}` : ''}</span>
      </span>
    </button>
  {:else}
    <p class="muted">{filtered ? 'None match.' : 'None yet. Start one under Procedure.'}</p>
  {/each}
  {#each groups as { title, count, records } (title)}
    <h2 class="eyebrow">{title} ({count})</h2>
    {#each records.slice(0, most) as { record, kind, verdict }, at (at)}
      <button class="item" aria-current={shownId === record.id} onclick={() => (nav.evidence = { record: record.id })}>
        <strong>{record.id}</strong><span class="clip grow">{gist(record)}</span>
        {#if verdict === 'FAIL' || verdict === 'INCONCLUSIVE'}<Status
            value={verdict}
            compact={kind === 'Simulation'}
          />{/if}
        {#if kind === 'Imported'}<Tag>imported</Tag>{:else if kind === 'Simulation'}<Tag tone="sim">
            simulation
          </Tag>{/if}
      </button>
    {/each}
  {/each}
  {#if counts.runs > most || groups.some(({ count }) => count > most)}
    <button onclick={() => (most += PAGE)}>Show older ones</button>
  {/if}
</nav>

<style>
  h2 {
    padding: 0.9rem 0.6rem 0.3rem;
  }
  p {
    padding: 0 0.6rem;
  }
  strong {
    flex: none;
  }
</style>
