<script lang="ts">
  import { shortHash } from '../../core/format'
  import { type Entry, type Filter, NO_FILTER } from './filter'

  let { entries, filter = $bindable() }: { entries: Entry[]; filter: Filter } = $props()

  const found = (of: (entry: Entry) => string | string[] | null | undefined): string[] => [
    ...new Set(entries.flatMap((entry) => of(entry) || [])),
  ]
  const choices = $derived([
    ['kind', 'Kind', found(({ kind }) => kind).toSorted()],
    ['verdict', 'Verdict', found(({ verdict }) => verdict).toSorted()],
    ['requirement', 'Requirement', found(({ requirements }) => requirements).toSorted()],
    ['candidate', 'Candidate', found(({ run }) => run?.candidate)],
    ['unit', 'Unit under test', found(({ run }) => run?.serial).toSorted()],
    ['lot', 'Lot', found(({ run }) => run?.lot).toSorted()],
  ] as const)
</script>

<div class="row small" role="search">
  <input type="search" aria-label="Search the evidence" placeholder="Search the records" bind:value={filter.text} />
  {#each choices as [key, label, values] (key)}
    {#if key !== 'lot' || values.length}
      <select aria-label={label} class={{ set: filter[key] }} disabled={!values.length} bind:value={filter[key]}>
        <option value="">Any {label.toLowerCase()}</option>
        {#each values as value (value)}<option {value}>{key === 'candidate' ? shortHash(value) : value}</option>{/each}
      </select>
    {/if}
  {/each}
  {#if Object.values(filter).some(Boolean)}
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
