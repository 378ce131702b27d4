<script lang="ts">
  import type { Snippet } from 'svelte'
  import { nav } from '../../core/navigation.svelte'
  import Notice from '../../ui/Notice.svelte'

  let { title, children }: { title: string; children: Snippet } = $props()
</script>

<Notice tone="info" {title}>
  {@render children()}
  {#snippet actions()}<button onclick={() => nav.go('Review')}>Go to Review</button>{/snippet}
</Notice>
