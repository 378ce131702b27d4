<script lang="ts">
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import { typed } from './typed.svelte'

  const task = new Task()
  const pending = $derived(app.project?.pendingInputs.map(({ id }) => id).join(', '))

  async function steer(name: string): Promise<void> {
    const text = typed.steering
    await app.call('loop.steer', { operator: name, text })
    if (typed.steering === text) typed.steering = ''
  }
</script>

<form class="stack tight" onsubmit={() => task.run(() => operator.sign(steer))}>
  <label class="field">
    <span>Steering</span>
    <textarea rows="2" placeholder="What should the agent do differently?" bind:value={typed.steering}></textarea>
  </label>
  <div class="row">
    <button disabled={task.busy || !typed.steering.trim()}>Steer</button>
    <span class="small muted grow" role="status">{pending && `Recorded as ${pending}, and not yet applied.`}</span>
  </div>
  <FailureNotice failure={task.failure} />
</form>
