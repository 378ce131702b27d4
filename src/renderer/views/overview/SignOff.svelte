<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { shortHash } from '../../core/format'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { project, candidate }: { project: ProjectState; candidate: string } = $props()

  const task = new Task()
  const accepted = $state<Record<string, boolean>>({})
  const claimed = $derived(project.signOff.claimed)

  function signOff(): void {
    const shown = { candidate, accept: claimed.filter((id) => accepted[id]) }
    void task.run(() => operator.sign((name) => app.call('project.signOff', { ...shown, operator: name })))
  }
</script>

<div class="stack">
  {#if claimed.length}
    <fieldset class="stack tight">
      <legend>No run on this station backs these. Accept each on the workspace's word:</legend>
      {#each claimed as id (id)}
        <label class="check"><input type="checkbox" bind:checked={accepted[id]} />Accept {id} as claimed</label>
      {/each}
    </fieldset>
  {/if}
  <div class="row">
    <button class="primary large" disabled={task.busy || claimed.some((id) => !accepted[id])} onclick={signOff}>
      Sign off
    </button>
    <span class="muted">Candidate <code>{shortHash(candidate)}</code></span>
  </div>
  <FailureNotice failure={task.failure} />
</div>

<style>
  div.stack {
    margin-top: 0.5rem;
  }
</style>
