<script lang="ts">
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  const task = new Task()
  let text = $state('')
  let recorded = $state('')

  async function steer(name: string): Promise<void> {
    recorded = (await app.call('loop.steer', { operator: name, text })).id
    text = ''
  }
</script>

<form class="stack tight" onsubmit={(event) => (event.preventDefault(), task.run(() => operator.sign(steer)))}>
  <label class="field">
    <span>Steering</span>
    <textarea rows="2" placeholder="What should the agent do differently?" bind:value={text}></textarea>
  </label>
  <div class="row">
    <button disabled={task.busy || !text.trim()}>Steer</button>
    <span class="small muted grow" role="status">{recorded && `Recorded as ${recorded}, for the next iteration.`}</span>
  </div>
  <FailureNotice failure={task.failure} />
</form>
