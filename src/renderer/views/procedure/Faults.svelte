<script lang="ts">
  import type { SimulatorFault } from '../../../shared/model/bench'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Tag from '../../ui/Tag.svelte'

  let { faults }: { faults: SimulatorFault[] } = $props()
  const task = new Task()
  const on = $derived(faults.filter(({ active }) => active).length)

  function toggle(event: MouseEvent, { name, active }: SimulatorFault): void {
    // The switch follows the simulator.
    event.preventDefault()
    void task.add(() => app.call('simulator.fault', { fault: name, active: !active }))
  }
</script>

{#if faults.length}
  <details class="card small scroll">
    <summary>
      Simulator faults {#if on}<Tag tone="warn">{on} on</Tag>{/if}
    </summary>
    <div class="stack tight">
      {#each faults as fault (fault.name)}
        <label class="check">
          <input type="checkbox" role="switch" checked={fault.active} onclick={(event) => toggle(event, fault)} />
          {fault.description}
        </label>
      {/each}
      <FailureNotice failure={task.failure} />
    </div>
  </details>
{/if}

<style>
  details {
    flex: none;
    max-height: 55%;
    padding: 0.6rem 1rem;
  }
</style>
