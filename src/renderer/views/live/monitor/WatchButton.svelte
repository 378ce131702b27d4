<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line'
  import WatchDialog from './WatchDialog.svelte'

  let { device }: { device: string } = $props()
  let choosing = $state(false)
</script>

<button onclick={() => (choosing = true)}><ChartLine size={17} />Watch</button>
{#if choosing}<WatchDialog shown={device} onclose={() => (choosing = false)} />{/if}
