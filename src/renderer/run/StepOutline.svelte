<!-- Steps to be read at a glance, rather than walked. -->
<script lang="ts">
  import type { Step } from '../../shared/model/procedure'
  import Markdown from '../markdown/Markdown.svelte'
  import Hazards from './Hazards.svelte'

  /** `actions` shows what each automatic step sends. */
  let { steps, label, actions = false }: { steps: Step[]; label: string; actions?: boolean } = $props()
</script>

<ol aria-label={label}>
  {#each steps as step, at (at)}
    <li>
      <Hazards {step} />
      <Markdown text={step.prose} file={step.source.file} />
      {#if actions || !step.prose}
        {#each step.blocks as { yaml }, block (block)}<pre class="small">{yaml.trimEnd()}</pre>{/each}
      {/if}
    </li>
  {/each}
</ol>

<style>
  li + li {
    margin-top: 0.35rem;
  }
  li :global(div.markdown) {
    overflow: visible;
  }
</style>
