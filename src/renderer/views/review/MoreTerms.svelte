<script lang="ts">
  import type { Review } from '../../../shared/model/gate'
  import { span } from '../../core/format'
  import type { Terms } from './terms.svelte'

  let { review, terms }: { review: Review; terms: Terms } = $props()

  const HOUR_MS = 3_600_000
  const EXPIRIES = {
    Never: 0,
    'In 15 minutes': 0.25,
    'In 1 hour': 1,
    'In 8 hours': 8,
    'In 24 hours': 24,
    'In 7 days': 168,
  }
</script>

<details class="small" bind:open={() => terms.expanded, (open) => (terms.expanded = open)}>
  <summary>Limits, expiry and other terms</summary>
  <div class="stack">
    {#each review.devices as { name, operations } (name)}
      {const limits = $derived(terms.limits[name])}
      <div class="stack tight">
        <label class="check">
          <input type="checkbox" value={name} bind:group={terms.devices} /><strong>Include {name}</strong>
        </label>
        {#if limits && terms.devices.includes(name)}
          {#each operations.filter(({ takesValue, values }) => takesValue && !values) as operation (operation.name)}
            <label class="pair">
              <span>Narrow {operation.name}</span>
              <input
                placeholder={operation.limit ?? `at most … ${operation.unit}`}
                maxlength="200"
                bind:value={limits[operation.name]}
              />
            </label>
          {/each}
        {/if}
      </div>
    {/each}
    <label class="pair">
      <span>Expires</span>
      <select bind:value={terms.expiresInMs}>
        {#if !Object.values(EXPIRIES).includes(terms.expiresInMs / HOUR_MS)}
          <option value={terms.expiresInMs}>In {span(terms.expiresInMs)}</option>
        {/if}
        {#each Object.entries(EXPIRIES) as [label, hours] (label)}<option value={hours * HOUR_MS}>
            {label}
          </option>{/each}
      </select>
    </label>
    <label class="pair">
      <span>Number of uses</span><input type="number" min="1" step="1" placeholder="Any" bind:value={terms.uses} />
    </label>
    <label class="check">
      <input
        type="checkbox"
        disabled={terms.leases}
        bind:checked={() => terms.standing && !terms.leases, (on) => (terms.standing = on)}
      />
      Stand through code changes (not with leases)
    </label>
    <label class="field">
      <span>Note for the record</span><textarea rows="2" maxlength="10000" bind:value={terms.note}></textarea>
    </label>
  </div>
</details>

<style>
  .pair {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 9.5rem;
    align-items: center;
    gap: 0.5rem;
  }
</style>
