<!-- The variants side by side. -->
<script lang="ts">
  import { describeCost } from '../../../shared/cost'
  import type { Variant } from '../../../shared/model/wide'
  import Tag from '../../ui/Tag.svelte'
  import type { BoardProps } from './boards'
  import Weakened from '../../ui/Weakened.svelte'
  import CodeCheckTags from './CodeCheckTags.svelte'
  import { describeChanges } from './words'

  let { run, onpick }: BoardProps = $props()

  const NAMES: Record<Variant['status'], string> = {
    waiting: 'Waiting',
    working: 'Unfinished',
    passed: 'Passes its code checks',
    failed: 'Does not pass',
    ungated: 'No code checks to run',
    empty: 'Changed nothing',
  }
</script>

<div class="variants scroll grow">
  {#each run.variants ?? [] as { number, wave, direction, branch, status, iteration: at } (number)}
    {const iteration = $derived(run.iterations[(at ?? 0) - 1])}
    <section class="card stack" aria-label="Variant {number}">
      <div class="row apart">
        <h2>Variant {number} <span class="small muted">wave {wave}</span></h2>
        <Tag tone={status === 'failed' || status === 'empty' ? 'warn' : 'plain'}>
          {iteration?.activity ?? NAMES[status]}
        </Tag>
      </div>
      <p><strong>{direction}</strong></p>
      {#if iteration}
        <div class="row"><CodeCheckTags codeChecks={iteration.gates} /></div>
        <Weakened weakened={iteration.weakened} />
        <p class="small summary grow">{iteration.summary}</p>
        <p class="small muted">
          {describeChanges(iteration)}
          {#if iteration.status !== 'running'}Cost: {describeCost(iteration.cost)}{/if}
        </p>
        {#if status !== 'working' && status !== 'empty'}<p class="small"><code>git merge {branch}</code></p>{/if}
        <div><button onclick={() => onpick(iteration.number)}>Transcript and changes</button></div>
      {/if}
    </section>
  {:else}
    <p class="card muted">The first wave appears here.</p>
  {/each}
</div>

<style>
  .variants {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr));
    align-content: start;
    gap: 1rem;
  }
  .summary {
    max-height: 9em;
    overflow: hidden;
    white-space: pre-line;
    overflow-wrap: anywhere;
  }
  code {
    overflow-wrap: anywhere;
    user-select: all;
  }
</style>
