<!-- Steps to be read at a glance, rather than walked. -->
<script lang="ts">
  import type { Step } from '../../shared/model/procedure'
  import Markdown from '../markdown/Markdown.svelte'
  import Hazards from './Hazards.svelte'

  let { steps, label }: { steps: Step[]; label: string } = $props()
</script>

<ol aria-label={label}>
  {#each steps as step, at (at)}
    <li>
      <Hazards {step} />
      <Markdown text={step.prose || step.text} file={step.source.file} />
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
