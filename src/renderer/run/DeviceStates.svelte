<script lang="ts">
  import type { DeviceState } from '../../shared/model/bench'
  import Status from '../ui/Status.svelte'
  import Tag from '../ui/Tag.svelte'

  let { devices }: { devices: DeviceState[] } = $props()
</script>

<table aria-label="Devices">
  <tbody>
    {#each devices as device (device.name)}
      <tr>
        <th scope="row" class="nowrap">
          {device.name}
          {#if device.simulated}<Tag tone="sim">simulated</Tag>{/if}
        </th>
        <td><Status value={device.state} /></td>
        <td class="small">{device.detail}</td>
      </tr>
    {/each}
  </tbody>
</table>
