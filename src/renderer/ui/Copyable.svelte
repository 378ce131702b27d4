<!-- A line of text with a button that copies it. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check'
  import Copy from '@lucide/svelte/icons/copy'
  import { copyFrom } from '../core/copy'

  let { label, text }: { label: string; text: string } = $props()
  let field = $state<HTMLInputElement>()
  let copied = $state<string | null>(null)
</script>

<div class="row end">
  <label class="field grow"><span>{label}</span><input class="mono" readonly value={text} bind:this={field} /></label>
  <button aria-label="Copy: {label}" onclick={() => (copied = copyFrom(field) ? text : null)}>
    {#if copied === text}<Check size={15} />Copied{:else}<Copy size={15} />Copy{/if}
  </button>
</div>
