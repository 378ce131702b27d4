<script lang="ts">
  import { describeGatedTerms, type Review } from '../../../shared/model/gate'
  import Notice from '../../ui/Notice.svelte'

  let { review, standing }: { review: Review; standing: boolean } = $props()
  const { binds, open } = $derived(describeGatedTerms(review, standing))
</script>

<p class="small">{binds}</p>
{#if open.length}
  <div class="small">
    <Notice tone="warn">
      {#each open as line, at (at)}<p>{line}</p>{/each}
    </Notice>
  </div>
{/if}
