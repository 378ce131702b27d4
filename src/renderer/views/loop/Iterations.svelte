<script lang="ts">
  import { describeCost } from '../../../shared/cost'
  import type { LoopRun } from '../../../shared/model/loop'
  import Tag from '../../ui/Tag.svelte'
  import CodeCheckTags from './CodeCheckTags.svelte'
  import { isSentBack, ITERATION_NAMES } from './words'

  let { run, current, onpick }: { run: LoopRun; current?: number; onpick(number: number): void } = $props()
</script>

<section class="card list scroll grow" aria-label="Iterations">
  {#each run.iterations.toReversed() as iteration (iteration.number)}
    {const { number, title, status, gates: codeChecks, cost } = $derived(iteration)}
    <button class="item" aria-current={number === current} onclick={() => onpick(number)}>
      <span class="stack tight">
        <span class="title"><strong>{number}.</strong> {title}</span>
        <span class="row">
          <Tag tone={status === 'failed' || status === 'interrupted' ? 'warn' : 'plain'}>{ITERATION_NAMES[status]}</Tag>
          {#if isSentBack(iteration)}<Tag tone="warn">Sent back</Tag>{/if}
          <CodeCheckTags {codeChecks} />
        </span>
        {#if status !== 'running'}<span class="small muted">Cost: {describeCost(cost)}</span>{/if}
      </span>
    </button>
  {/each}
  {#if run.baseline.length}<p class="row before">
      <span class="small muted">Before any work:</span><CodeCheckTags codeChecks={run.baseline} />
    </p>{/if}
</section>

<style>
  .title {
    max-height: 3em;
    overflow: hidden;
    overflow-wrap: anywhere;
  }
  .before {
    padding: 0.4rem 0.6rem;
  }
</style>
