<script lang="ts">
  import type { CodeCheckResult } from '../../../shared/model/loop'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  const task = new Task()
  let results = $state.raw<CodeCheckResult[]>([])
  const again = (): Promise<void> => task.run(async () => (results = await app.call('loop.gates', {})))
</script>

<div>
  <button disabled={task.busy} onclick={again}>
    {task.busy ? 'Running the code checks…' : 'Run the code checks again'}
  </button>
</div>
<FailureNotice failure={task.failure} />
{#each results.filter(({ passed }) => !passed) as { name, command, output } (name)}
  <p class="small">It still fails: <code>{command}</code></p>
  {#if output}<pre class="small">{output.split('\n').slice(-12).join('\n')}</pre>{/if}
{/each}
