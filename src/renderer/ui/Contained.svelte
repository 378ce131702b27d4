<!-- A fault in drawing one part would otherwise halt the whole page, and leave an old state of the bench on it. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { toFailure } from '../../shared/errors'
  import Notice from './Notice.svelte'

  let { children }: { children: Snippet } = $props()
</script>

<svelte:boundary>
  {@render children()}
  {#snippet failed(error, reset)}
    <div class="view">
      <Notice alert tone="bad" title="This part could not be shown. Stop still works.">
        {toFailure(error).message}
        {#snippet actions()}<button onclick={reset}>Try again</button>{/snippet}
      </Notice>
    </div>
  {/snippet}
</svelte:boundary>
