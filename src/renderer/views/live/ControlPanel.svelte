<script lang="ts">
  import type { OperationClass } from '../../../shared/model/gate'
  import type { LiveDevice, PanelView } from '../../../shared/model/live'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import ControlRow from './ControlRow.svelte'
  import NotApproved from './NotApproved.svelte'

  /** `classes` is null while nothing may be sent. */
  let {
    device,
    classes,
    readings,
  }: { device: LiveDevice; classes: OperationClass[] | null; readings: PanelView['readings'] } = $props()

  const task = new Task()
  const lacking = $derived(
    [...new Set(device.controls.map((control) => control.class))].filter((each) => classes?.includes(each) === false),
  )
</script>

{#if lacking.length}
  <NotApproved title="The approval does not allow {lacking.join(' or ')}.">
    Change its terms to use those controls.
  </NotApproved>
{/if}
<FailureNotice failure={task.failure} />
<table aria-label="Controls">
  <thead>
    <tr>
      <th>Operation</th>
      <th>Control</th>
      <th>Reading</th>
      <th>
        {#if device.controls.some(({ readable }) => readable)}
          <button
            disabled={!classes?.includes('read')}
            aria-disabled={task.busy}
            onclick={() => task.run(() => app.call('panel.read', { device: device.name }))}
          >
            Read all
          </button>
        {/if}
      </th>
    </tr>
  </thead>
  <tbody>
    {#each device.controls as control (control.name)}
      <ControlRow device={device.name} {control} {classes} reading={readings[`${device.name}.${control.name}`]} />
    {/each}
  </tbody>
</table>

<style>
  table {
    table-layout: fixed;
  }
  th {
    vertical-align: middle;
  }
  th:first-child {
    width: 21%;
  }
  th:nth-child(3) {
    width: 28%;
  }
  th:last-child {
    width: 6.5rem;
    text-align: right;
  }
  button {
    color: var(--text);
    font-size: var(--text-m);
  }
</style>
