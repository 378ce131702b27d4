<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { capitalise, dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import Status from '../../ui/Status.svelte'
  import { gist } from './records'

  const PAGE = 50

  let { project }: { project: ProjectState } = $props()
  let filter = $state('')
  let most = $state(PAGE)

  const matches = (text: string): boolean => text.toLowerCase().includes(filter.trim().toLowerCase())
  const runs = $derived(
    project.runs.filter((run) => matches(`${run.id} ${run.procedure} ${run.verdict} ${run.serial ?? ''}`)),
  )
  const groups = $derived(
    Object.entries({
      'Evidence records': project.evidence,
      Decisions: project.decisions,
      'Human inputs': project.humanInputs,
    }).map(([title, all]) => ({ title, records: all.filter(({ text }) => matches(text)).toReversed() })),
  )
  const shownId = $derived(nav.evidence && Object.values(nav.evidence)[0])
</script>

<div class="stack">
  <input
    type="search"
    aria-label="Search the evidence"
    placeholder="Search records and serial numbers"
    bind:value={filter}
  />
  <nav class="card scroll grow small" aria-label="Evidence">
    <button class="item" aria-current={!nav.evidence} onclick={() => (nav.evidence = null)}>
      <strong>By requirement</strong>
    </button>
    <h2 class="eyebrow">Runs ({runs.length})</h2>
    {#each runs.slice(0, most) as run (run.id)}
      <button class="item" aria-current={shownId === run.id} onclick={() => (nav.evidence = { run: run.id })}>
        <span class="grow">
          <span class="row apart">
            <strong>{capitalise(run.procedure)}</strong>
            {#if run.verdict}<Status value={run.verdict} simulated={run.simulated} />{:else}Not finished{/if}
          </span>
          <span class="muted">{dateTime(run.startedAt)}{run.serial ? ` · ${run.serial}` : ''}</span>
        </span>
      </button>
    {:else}
      <p class="muted">{filter ? 'None match.' : 'None yet. Start one under Procedure.'}</p>
    {/each}
    {#each groups as { title, records } (title)}
      <h2 class="eyebrow">{title} ({records.length})</h2>
      {#each records.slice(0, most) as record, at (at)}
        <button
          class="item"
          aria-current={shownId === record.id}
          onclick={() => (nav.evidence = { record: record.id })}
        >
          <strong>{record.id}</strong><span class="clip">{gist(record)}</span>
        </button>
      {/each}
    {/each}
    {#if runs.length > most || groups.some(({ records }) => records.length > most)}
      <button onclick={() => (most += PAGE)}>Show older ones</button>
    {/if}
  </nav>
</div>

<style>
  nav {
    padding: 0.4rem;
  }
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
