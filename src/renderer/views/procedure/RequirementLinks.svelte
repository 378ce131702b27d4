<script lang="ts">
  import type { JudgedRequirement } from '../../../shared/model/project'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import { firstWords } from '../../markdown/tree'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { step, requirements }: { step: string; requirements: JudgedRequirement[] } = $props()
  const task = new Task()

  function link(event: MouseEvent, requirement: string, linked: boolean): void {
    // The box follows the workspace, so it changes only once the link is stored.
    event.preventDefault()
    void task.add(() => app.call('requirement.link', { requirement, step, linked }))
  }
</script>

{#if requirements.length}
  <details class="small">
    <summary>Link this step to requirements</summary>
    <div class="stack tight">
      {#each requirements as { id, criterion, steps, linkedSteps }, at (at)}
        {const bears = $derived(steps.includes(step))}
        {const named = $derived(bears && !linkedSteps.includes(step))}
        <label class="check">
          <input type="checkbox" checked={bears} disabled={named} onclick={(event) => link(event, id, !bears)} />
          <span>
            <strong>{id}</strong>
            {firstWords(criterion)} <span class="muted">{named ? '(named in the text)' : ''}</span>
          </span>
        </label>
      {/each}
      <FailureNotice failure={task.failure} />
    </div>
  </details>
{/if}
