<script lang="ts">
  import { isMarginal } from '../../../shared/model/unit-result'
  import Play from '@lucide/svelte/icons/play'
  import { wordForAttempt } from '../../../shared/model/run'
  import { firstWords } from '../../markdown/tree'
  import Outcome from '../../run/Outcome.svelte'
  import type { Listed } from '../../run/steps'

  interface Props {
    steps: Listed[]
    /** The step being shown. */
    shown: number | null
    /** The step that the run is at. */
    current?: number | null
    simulated?: boolean
    onshow: (index: number) => void
  }
  let { steps, shown, current = null, simulated = false, onshow }: Props = $props()

  let list: HTMLElement
  const words = $derived(steps.map(({ item }) => firstWords(item.step.prose) || 'Automatic step'))

  $effect(() => {
    if (shown !== null) list.children[shown]?.scrollIntoView({ block: 'nearest' })
  })
</script>

<ol class="card list bare scroll grow small" aria-label="Steps" bind:this={list}>
  {#each steps as { item, number }, at (at)}
    {const last = $derived(item.attempts.at(-1))}
    <li>
      {#if number === 1 || item.section !== steps[at - 1]?.item.section}<p class="muted">{item.section}</p>{/if}
      <button class="item" aria-current={at === shown && 'step'} onclick={() => onshow(at)}>
        <span class="number figures muted">{number}</span>
        <span class="words grow">{words[at]}</span>
        {#if last?.verdict}
          <Outcome compact word={wordForAttempt(last)} {simulated} marginal={isMarginal(item)} />
        {:else if at === current}
          <Play size={15} fill="currentColor" /><span class="unseen">under way</span>
        {/if}
      </button>
    </li>
  {/each}
</ol>

<style>
  p {
    padding: 0.6rem 0.6rem 0.25rem;
    font-weight: 600;
  }
  .number {
    min-width: 1.1rem;
    align-self: flex-start;
  }
  .words {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
</style>
