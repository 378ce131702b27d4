<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import { groupBy } from '../../../shared/points'
  import { labelled } from '../../run/readings'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import type { Entry } from './filter'
  import TrendView from './TrendView.svelte'

  interface Props {
    /** The key of the trend to begin with. */
    first: string
    project: ProjectState
    entries: Entry[]
    filtered: boolean
    requirement: string
  }
  let { first, project, entries, filtered, requirement }: Props = $props()
  let picked = $state<string>()

  const ended = $derived(project.runs.filter(({ verdict }) => verdict).length)
  const query = new Query(() => (void ended, app.call('evidence.trends', {})))
  const runs = $derived(new Set(entries.map(({ run }) => run?.id)))
  const trends = $derived(
    (query.value?.trends ?? [])
      .map((trend) => ({ ...trend, points: trend.points.filter(({ run }) => runs.has(run.id)) }))
      .filter(({ points, requirements }) => points.length && (!requirement || requirements.includes(requirement))),
  )
  const trend = $derived(
    trends.find(({ key }) => key === (picked ?? first)) ??
      trends.find(({ points }) => points.at(-1)?.limit) ??
      trends[0],
  )
</script>

<section class="card stack" aria-label="Across runs">
  <div class="row">
    <h2 class="grow">Across runs</h2>
    {#if trend}
      <select aria-label="Measurement" bind:value={() => trend.key, (key) => (picked = key)}>
        {#each groupBy(trends, ({ step }) => step) as [step, group] (step)}
          <optgroup label={step.length > 70 ? `${step.slice(0, 70)}…` : step}>
            {#each group as { key, name, unit, swept } (key)}
              <option value={key}>{labelled(name, unit)}{swept ? ', worst of the sweep' : ''}</option>
            {/each}
          </optgroup>
        {/each}
      </select>
    {/if}
  </div>
  <FailureNotice failure={query.failure} />
  {#if query.value?.omitted.length}
    <Notice tone="warn" title="Some runs are left out.">
      {#each query.value.omitted as reason, at (at)}<p class="small">{reason}</p>{/each}
    </Notice>
  {/if}
  {#if trend}
    <p class="muted small">Step: {trend.step}</p>
    {#each [false, true] as simulated (simulated)}
      {const points = $derived(trend.points.filter(({ run }) => run.simulated === simulated))}
      {#if points.length}<TrendView trend={{ ...trend, points }} {simulated} />{/if}
    {/each}
  {:else if query.value}
    <p class="muted">
      {filtered
        ? 'No run that matches the filters has a reading.'
        : 'No run has a reading yet. Start one under Procedure.'}
    </p>
  {/if}
</section>

<style>
  section {
    flex: none;
  }
  select {
    width: 22rem;
    max-width: 100%;
  }
</style>
