<script lang="ts">
  import type { Snippet } from 'svelte'
  import { type StepRun, wordForAttempt } from '../../shared/model/run'
  import { isMarginal } from '../../shared/model/unit-result'
  import Markdown from '../markdown/Markdown.svelte'
  import SourceLink from '../source/SourceLink.svelte'
  import Tag from '../ui/Tag.svelte'
  import Attempts from './Attempts.svelte'
  import Hazards from './Hazards.svelte'
  import Outcome from './Outcome.svelte'

  interface Props {
    item: StepRun
    /** "Step 2 of 7" */
    label: string
    simulated?: boolean
    /** Whether it is the one step that the operator is looking at. */
    focus?: boolean
    children?: Snippet
  }
  let { item, label, simulated = false, focus = false, children }: Props = $props()
  const last = $derived(item.attempts.at(-1))
</script>

<section class="card stack rigid" aria-label={label}>
  <div class="row">
    <h3 class="eyebrow">{label}</h3>
    {#if item.step.blocks.length}<Tag>automatic</Tag>{/if}
    {#each item.requirements as id, at (at)}<Tag>{id}</Tag>{/each}
    <span class="grow"></span>
    {#if last?.verdict}
      <Outcome word={wordForAttempt(last)} {simulated} marginal={isMarginal(item)} />
    {/if}
    <SourceLink source={item.step.source} />
  </div>
  {#if focus}<Hazards step={item.step} />{/if}
  <div class={{ focus }}><Markdown text={item.step.prose} file={item.step.source.file} /></div>
  {@render children?.()}
  <Attempts attempts={item.attempts} {simulated} />
</section>

<style>
  .focus {
    font-size: 1.25rem;
    line-height: 1.4;
  }
</style>
