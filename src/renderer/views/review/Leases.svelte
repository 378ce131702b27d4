<script lang="ts">
  import type { Review } from '../../../shared/model/gate'
  import Tag from '../../ui/Tag.svelte'

  let { review }: { review: Pick<Review, 'confined'> } = $props()
</script>

<p class="small">
  <strong>Limits cannot bind a leased command:</strong> it can send a device anything.
  {#if !review.confined}
    Here it also runs <Tag tone="warn">unconfined</Tag>, with all your devices and files in reach.
  {/if}
</p>
