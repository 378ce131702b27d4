<!-- Why a run waits or ended, and what it has spent. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { describeCost } from '../../../shared/cost'
  import type { LoopRun } from '../../../shared/model/loop'
  import { span } from '../../core/format'
  import Reason from './Reason.svelte'

  let { run, actions }: { run: LoopRun; actions?: Snippet } = $props()

  const { budget, status } = $derived(run)
</script>

<Reason {run} {actions} />
<dl class="row small" aria-label="Budget">
  <dt>Iterations</dt>
  <dd>{budget.runs} of {budget.maxRuns}</dd>
  <dt>Cost</dt>
  <dd>{describeCost(budget.cost)}; limit ${budget.maxCost.toFixed(2)}</dd>
  <dt>Time</dt>
  <dd>{span(budget.elapsedMs)} of {span(budget.maxTimeMs)}</dd>
  {#if status === 'pausing'}
    <dt>Now</dt>
    <dd>Work that has begun is finished first. Its time and cost still count.</dd>
  {:else if status === 'running' && run.reason}
    <dt>Now</dt>
    <dd>{run.reason}</dd>
  {/if}
</dl>

<style>
  dl {
    margin: -0.3rem 0;
  }
  dt {
    color: var(--muted);
  }
  dd {
    margin-right: 1rem;
    font-variant-numeric: tabular-nums;
  }
</style>
