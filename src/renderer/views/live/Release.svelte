<script lang="ts">
  import type { PanelView } from '../../../shared/model/live'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { panel }: { panel: PanelView } = $props()
  const task = new Task()
  const driving = $derived(panel.status === 'driving')
</script>

<FailureNotice failure={task.failure} />
{#if driving || panel.open.length}
  <span class="small muted" role="status">
    {driving ? 'Driven by hand. Release runs the safe lists.' : `Open: ${panel.open.join(', ')}.`}
  </span>
  <button
    class={{ primary: driving }}
    disabled={task.busy}
    onclick={() => task.run(() => app.call('panel.release', {}))}
  >
    Release
  </button>
{/if}
