<script lang="ts">
  import type { BenchView } from '../../shared/model/bench'
  import DeviceStates from '../run/DeviceStates.svelte'
  import Dialog from '../ui/Dialog.svelte'

  let { bench, onclose }: { bench: BenchView; onclose: () => void } = $props()
</script>

<Dialog title="The bench" {onclose}>
  {#if bench.devices.length}
    <DeviceStates devices={bench.devices} />
  {:else}
    <p>Benchgate drives no device here. Name your devices in <code>bench.yaml</code> to have it do so.</p>
  {/if}
  <p class="small muted">
    Benchgate knows only what it sent and read back. IDLE means that it has not driven a device.
  </p>
</Dialog>
