<script lang="ts">
  import { nav } from '../core/navigation.svelte'

  let { record }: { record: string } = $props()
</script>

<button class="link" onclick={() => nav.showEvidence({ record })}>{record}</button>
