<!-- The newest capture of the run under way. -->
<script lang="ts">
  import type { Run } from '../../../../shared/model/run'
  import SeriesChart from '../../../series/SeriesChart.svelte'
  import { isTaking } from '../../../series/taking'

  let { run }: { run: Run } = $props()

  const attempts = $derived(
    [...run.steps, ...run.shutdown].flatMap(({ step, attempts }, index) =>
      attempts.map((attempt) => ({ attempt, label: `${index + 1}. ${step.prose}` })),
    ),
  )
  const newest = $derived(attempts.findLast(({ attempt }) => attempt.captures.length)?.attempt)
  const capture = $derived(newest?.captures.at(-1))
  const markers = $derived(attempts.map(({ attempt, label }) => ({ at: attempt.startedAt, label })))
</script>

{#if newest && capture}
  <section class="card stack tight scroll" aria-label="The run's capture">
    <SeriesChart sources={[{ source: capture.source }]} live={isTaking(newest, capture)} {markers} />
  </section>
{/if}

<style>
  section {
    --lane-height: 3.5rem;
    flex: 2.1 1 0;
    padding: 0.6rem 0.9rem;
  }
</style>
