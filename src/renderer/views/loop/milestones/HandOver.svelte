<!-- Gives a role to another assistant or a person: the assignment goes out, and the report comes back. -->
<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy'
  import { untrack } from 'svelte'
  import { type Milestone, ROLE_NAMES } from '../../../../shared/model/milestone'
  import { copyFrom } from '../../../core/copy'
  import { app } from '../../../core/state.svelte'
  import { Query, Task } from '../../../core/task.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import Fault from './Fault.svelte'
  import { drafts } from './board-state.svelte'

  let { milestone, onclose }: { milestone: Milestone; onclose(): void } = $props()

  const name = untrack(() => milestone.name)
  const key = `report ${name}`
  const assignment = new Query(() => untrack(() => app.call('milestone.assign', { name })))
  const role = $derived(assignment.value?.role ?? milestone.role)
  const task = new Task()
  let copied = $state('')
  let given = $state<HTMLTextAreaElement>()
  let field = $state<HTMLTextAreaElement>()

  function copy(): void {
    copied = copyFrom(given) ? 'Copied. Paste it into a fresh conversation.' : 'Press Ctrl+C to copy it.'
  }

  async function submit(): Promise<void> {
    const report = drafts[key]?.trim() ? drafts[key] : undefined
    await app.call('milestone.submit', { name, report, by: app.desk?.operator || 'the operator' })
    delete drafts[key]
    onclose()
  }
</script>

<Dialog wide title="Give the {role ? ROLE_NAMES[role] : ''} role to someone" {onclose}>
  <FailureNotice failure={assignment.failure} />
  {#if assignment.value}
    <form class="sides" onsubmit={() => task.run(submit)}>
      <div class="stack">
        <label class="field">
          <span>1. The assignment</span>
          <textarea class="mono small" rows="17" readonly bind:this={given} value={assignment.value.text}></textarea>
        </label>
        <div class="row">
          <button type="button" onclick={copy}><Copy size={15} />Copy the assignment</button>
          <span class="small" role="status">{copied}</span>
        </div>
      </div>
      <div class="stack">
        <label class="field">
          <span>2. The report</span>
          <textarea
            class="mono small"
            rows="17"
            spellcheck="false"
            placeholder="Paste it here. Leave this empty if it was written to the file that the assignment names."
            bind:this={field}
            bind:value={drafts[key]}></textarea>
        </label>
        <div class="row">
          <button class="primary" disabled={task.busy}>Submit the report</button>
          <span class="small" role="status">{task.busy ? 'Checking it, which may run the code checks…' : ''}</span>
        </div>
      </div>
    </form>
    <Fault failure={task.failure} {field} />
  {:else if !assignment.failure}
    <p class="muted">Writing the assignment…</p>
  {/if}
</Dialog>

<style>
  .sides {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 1rem;
  }
</style>
