<!-- The verdict of a reading or a step, or the word for one that has none. -->
<script lang="ts">
  import Minus from '@lucide/svelte/icons/minus'
  import PenLine from '@lucide/svelte/icons/pen-line'
  import type { Word } from '../../shared/model/run'
  import Status from '../ui/Status.svelte'

  interface Props {
    word: Word
    simulated?: boolean
    marginal?: boolean
    /** Shows only the shape, where the word has no room. */
    compact?: boolean
  }
  let { word, simulated = false, marginal = false, compact = false }: Props = $props()
</script>

{#if word === 'recorded' || word === 'not applicable'}
  {const words = $derived(`${word}${marginal ? ', marginal' : ''}`)}
  <span class={['outcome small', marginal ? 'marginal' : 'muted']} title={compact ? words : undefined}>
    {#if word === 'recorded'}<PenLine size={15} />{:else}<Minus size={15} />{/if}
    <span class={{ unseen: compact }}>{words}</span>
  </span>
{:else}
  <Status value={word} {simulated} {marginal} {compact} />
{/if}

<style>
  .outcome {
    position: relative;
    display: inline-flex;
    align-items: center;
    gap: 0.35em;
    padding: 0 2px;
    font-weight: 600;
    white-space: nowrap;
  }
  .marginal {
    border: 1px solid var(--warn-line);
    border-radius: 4px;
  }
</style>
