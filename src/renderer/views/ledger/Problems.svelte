<script lang="ts">
  import type { Verification } from '../../../shared/model/gate'
  import SourceLink from '../../source/SourceLink.svelte'
  import Marked from '../../ui/Marked.svelte'

  const SHOWN = 20

  let { problems }: { problems: Verification['problems'] } = $props()
  const shown = $derived(problems.slice(0, SHOWN))
</script>

{#each shown as problem, at (at)}
  <p>{problem.message} <SourceLink source={problem} /></p>
  {#if shown[at + 1]?.next !== problem.next}<p class="small"><Marked text={problem.next} /></p>{/if}
{/each}
{#if problems.length > SHOWN}<p>There are {problems.length - SHOWN} more.</p>{/if}
