<script lang="ts">
  import { BenchError } from '../../shared/errors'
  import { looksScanned } from '../../shared/scan'
  import { operator } from '../core/operator.svelte'
  import { app } from '../core/state.svelte'
  import { Task } from '../core/task.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'

  let { onanswer }: { onanswer: (name: string | null) => void } = $props()
  let name = $state(app.desk?.operator ?? '')
  const task = new Task()

  function onsubmit(): void {
    void task.run(async () => {
      if (operator.scanned && (name === operator.scanned || looksScanned(name, operator.scanned))) {
        name = ''
        throw new BenchError('input', 'That looks like a scanned serial number.', 'Type your name.')
      }
      await app.call('desk.prefer', { operator: name.trim() })
      onanswer(name.trim())
    })
  }
</script>

<Dialog title="Who is at the bench?" onclose={() => onanswer(null)}>
  <form class="stack" {onsubmit}>
    <label class="field"><span>Your name</span><input bind:value={name} maxlength="200" data-initial /></label>
    <p class="small muted">It goes into the approvals and records that you sign. This computer remembers it.</p>
    <FailureNotice failure={task.failure} />
    <div><button class="primary" disabled={!name.trim()}>Continue</button></div>
  </form>
</Dialog>
