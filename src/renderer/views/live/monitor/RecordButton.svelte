<script lang="ts">
  import Circle from '@lucide/svelte/icons/circle'
  import type { RecordingView } from '../../../../shared/model/monitor'
  import { ageOf } from '../../../core/ambient.svelte'
  import { app } from '../../../core/state.svelte'
  import { Task } from '../../../core/task.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import RecordLink from '../../../ui/RecordLink.svelte'

  let { recording, live }: { recording: RecordingView | null; live: boolean } = $props()

  const task = new Task()
  const under = $derived(recording?.status === 'recording')

  function press(): void {
    const operator = app.desk?.operator
    void task.run(() => (under ? app.call('monitor.finish', {}) : app.call('monitor.record', { operator })))
  }
</script>

<FailureNotice failure={task.failure} />
<div class="row">
  <button class={{ primary: under }} disabled={!live || recording?.status === 'saving'} onclick={press}>
    <Circle size={11} fill="currentColor" />{under ? 'End recording' : 'Record'}
  </button>
  <span class="small muted figures">
    {#if recording?.status === 'recording'}
      {ageOf(recording.startedAt)}
    {:else if recording?.status === 'saving'}
      Saving…
    {:else if recording?.evidence}
      Saved as <RecordLink record={recording.evidence} />
    {/if}
  </span>
</div>
