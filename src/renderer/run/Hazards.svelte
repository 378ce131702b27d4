<script lang="ts">
  import type { Step } from '../../shared/model/procedure'
  import Markdown from '../markdown/Markdown.svelte'
  import Notice from '../ui/Notice.svelte'

  let { step }: { step: Step } = $props()
</script>

{#each step.hazards as hazard, at (at)}
  <Notice tone="warn"><Markdown text={hazard} file={step.source.file} /></Notice>
{/each}
