<!-- The newest captures of the run under way, on one clock, with a marker where each step began. -->
<script lang="ts">
  import type { Run } from '../../../../shared/model/run'
  import { firstWords } from '../../../markdown/tree'
  import SeriesChart from '../../../series/SeriesChart.svelte'
  import { isTaking } from '../../../series/taking'

  let { run }: { run: Run } = $props()

  const CAPTURES_SHOWN = 6
  const attempts = $derived(
    [...run.steps, ...run.shutdown].flatMap(({ step, attempts }, index) => {
      const label = `${index + 1}. ${firstWords(step.prose)}`
      return attempts.map((attempt) => ({ attempt, label }))
    }),
  )
  const newest = $derived(attempts.findLast(({ attempt }) => attempt.captures.length)?.attempt)
  const capture = $derived(newest?.captures.at(-1))
  const sources = $derived(
    attempts
      .flatMap(({ attempt }) => attempt.captures)
      .slice(-CAPTURES_SHOWN)
      .map(({ source, devices }) => ({ source, label: devices?.join(', ') ?? '' })),
  )
  const markers = $derived(attempts.map(({ attempt, label }) => ({ at: attempt.startedAt, label })))
</script>

{#if newest && capture}
  <section class="card stack tight scroll" aria-label="The run's capture">
    <SeriesChart {sources} live={isTaking(newest, capture)} {markers} />
  </section>
{/if}

<style>
  section {
    --lane-height: 3.5rem;
    flex: 1 1 0;
    padding: 0.6rem 0.9rem;
  }
</style>
