<!-- The parts of the validation that an approval covers. -->
<script lang="ts">
  import type { Terms } from './terms.svelte'

  let { terms }: { terms: Terms } = $props()
  const isPart = $derived(terms.sections.length > 0 && terms.sections.length < terms.offered.length)
</script>

{#if terms.offered.length > Math.min(1, terms.sections.length)}
  <fieldset class="stack tight">
    <legend>In these sections</legend>
    {#each terms.offered as { id, title } (id)}
      <label class="check small"><input type="checkbox" value={id} bind:group={terms.sections} />{title}</label>
    {/each}
    {#if isPart}<p class="small muted">The other sections, and work by hand in Live, will be refused.</p>{/if}
    {#if !terms.sections.length}<p class="small">Tick at least one section.</p>{/if}
  </fieldset>
{/if}
