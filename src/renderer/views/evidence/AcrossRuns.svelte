<script lang="ts">
  import type { Filter } from '../../../shared/model/evidence'
  import { inLimitsUnit } from '../../../shared/model/trend'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import { groupBy } from '../../../shared/points'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import { isFiltered } from './records'
  import TrendView from './TrendView.svelte'

  interface Props {
    /** The key of the trend to begin with. */
    first: string
    revision: string
    filter: Filter
    requirement?: string
  }
  let { first, revision, filter, requirement }: Props = $props()
  let picked = $state<string>()

  const MAX_REASONS = 5

  const query = new Query(
    () => (void revision, app.call('evidence.trends', { filter, requirement, key: picked ?? first })),
  )
  const trends = $derived(query.value?.trends ?? [])
  const trend = $derived(trends.find(({ points }) => points.length))
  const filtered = $derived(isFiltered(filter))
</script>

<section class="card stack rigid" aria-label="Across runs">
  <div class="row">
    <h2 class="grow">Across runs</h2>
    {#if trend}
      <select aria-label="Measurement" bind:value={() => trend.key, (key) => (picked = key)}>
        {#each groupBy(trends, ({ step }) => step) as [step, group] (step)}
          <optgroup label={step.length > 70 ? `${step.slice(0, 70)}…` : step}>
            {#each group as { key, name, swept } (key)}
              <option value={key}>{name}{swept ? ', worst of the sweep' : ''}</option>
            {/each}
          </optgroup>
        {/each}
      </select>
    {/if}
  </div>
  <FailureNotice failure={query.failure} />
  {#if query.value?.omitted.length}
    <Notice tone="warn" title="Some runs are left out.">
      {#each query.value.omitted.slice(0, MAX_REASONS) as reason, at (at)}<p class="small">{reason}</p>{/each}
      {#if query.value.omitted.length > MAX_REASONS}
        <p class="small">And {query.value.omitted.length - MAX_REASONS} more. Verify the ledger to list them all.</p>
      {/if}
    </Notice>
  {/if}
  {#if trend}
    <p class="muted small">Step: {trend.step}</p>
    {#each [false, true] as simulated (simulated)}
      {const points = $derived(trend.points.filter(({ run }) => run.simulated === simulated))}
      {#if points.length}<TrendView trend={inLimitsUnit({ ...trend, points })} {simulated} />{/if}
    {/each}
  {:else if query.value}
    <p class="muted">
      {filtered
        ? 'No run that matches the filters has a reading.'
        : 'No run has a reading yet. Start one under Procedure.'}
    </p>
  {:else if !query.failure}
    <p class="muted">Reading the runs…</p>
  {/if}
</section>

<style>
  select {
    width: 22rem;
    max-width: 100%;
  }
</style>
