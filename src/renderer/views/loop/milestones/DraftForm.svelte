<!-- Has an agent draft a contract from a sentence. -->
<script lang="ts" module>
  import { perProject } from '../../../core/per-project.svelte'
  import { Task } from '../../../core/task.svelte'

  /** The agent works on while the dialog is closed, and its failure is shown when the dialog is opened again. */
  const kept = perProject<{ task?: Task }>({})
</script>

<script lang="ts">
  import { describeCost } from '../../../../shared/cost'
  import { app } from '../../../core/state.svelte'
  import { Query } from '../../../core/task.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import AgentField from '../AgentField.svelte'
  import { startForm } from '../start-form'
  import { board, drafts, typedName } from './board-state.svelte'

  let { onclose }: { onclose(): void } = $props()

  const task = (kept.task ??= new Task())
  const plan = new Query(() => app.call('loop.plan', {}))
  const form = $derived.by(() => {
    const settings = drafts.command === undefined ? {} : { agent_command: drafts.command }
    return plan.value && app.loop && startForm(plan.value, app.loop, [], { agent: drafts.agent, settings })
  })

  async function draft(): Promise<void> {
    const name = typedName()
    const { milestone, cost } = await app.call('milestone.draft', {
      name,
      goal: drafts.goal ?? '',
      settings: form?.send,
    })
    board.selected = milestone.name
    drafts[`cost ${milestone.name}`] = describeCost(cost)
    delete drafts.name
    delete drafts.goal
    onclose()
  }
</script>

<Dialog title="Draft a milestone" {onclose}>
  <form class="stack" onsubmit={() => task.run(draft)}>
    <fieldset class="stack" disabled={task.busy}>
      <label class="field"><span>Name</span><input required data-initial bind:value={drafts.name} /></label>
      <label class="field">
        <span>What should it achieve?</span>
        <textarea required rows="4" bind:value={drafts.goal}></textarea>
      </label>
      {#if form}
        <AgentField agent={form.agent} inFile={plan.value?.settings ?? {}} onpick={(agent) => (drafts.agent = agent)} />
        {#if form.agent === 'command'}
          <label class="field">
            <span>Command, which gets the prompt on standard input</span>
            <input required bind:value={() => form.settings.agent_command ?? '', (text) => (drafts.command = text)} />
          </label>
        {/if}
      {/if}
    </fieldset>
    <FailureNotice failure={task.failure ?? plan.failure} />
    <div class="row">
      <button class="primary" disabled={task.busy}>Draft the contract</button>
      {#if task.busy}<button type="button" onclick={() => app.call('loop.stop', {})}>Stop drafting</button>{/if}
    </div>
    <p class="small muted" role="status">
      {task.busy
        ? 'The agent is drafting the contract. It can take some minutes.'
        : 'The agent reads a copy of the project. Nothing runs until you accept its draft.'}
    </p>
  </form>
</Dialog>
