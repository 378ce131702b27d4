<script lang="ts">
  import { type EvidencePage, type Filter, NO_FILTER } from '../../../shared/model/evidence'
  import { shortHash } from '../../core/format'
  import { isFiltered } from './records'

  let { choices, filter = $bindable() }: { choices?: EvidencePage['choices']; filter: Filter } = $props()

  const LABELS = [
    ['kind', 'Kind'],
    ['verdict', 'Verdict'],
    ['requirement', 'Requirement'],
    ['candidate', 'Candidate'],
    ['unit', 'Unit under test'],
    ['lot', 'Lot'],
  ] as const
</script>

<div class="row small" role="search">
  <input type="search" aria-label="Search the evidence" placeholder="Search the records" bind:value={filter.text} />
  {#each LABELS as [key, label] (key)}
    {const values = $derived([...new Set([...(choices?.[key] ?? []), filter[key]])].filter(Boolean))}
    {#if key !== 'lot' || values.length}
      <select aria-label={label} class={{ set: filter[key] }} disabled={!values.length} bind:value={filter[key]}>
        <option value="">Any {label.toLowerCase()}</option>
        {#each values as value (value)}<option {value}>{key === 'candidate' ? shortHash(value) : value}</option>{/each}
      </select>
    {/if}
  {/each}
  {#if isFiltered(filter)}
    <button class="quiet" onclick={() => (filter = { ...NO_FILTER })}>Clear</button>
  {/if}
</div>

<style>
  input {
    flex: 1 1 10rem;
  }
  select {
    max-width: 11rem;
  }
  .set {
    border-color: var(--accent);
    background: var(--accent-soft);
  }
</style>
