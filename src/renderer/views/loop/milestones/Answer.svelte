<!-- A person's decision on a milestone, above all on one that has been escalated. -->
<script lang="ts">
  import {
    type AnswerEntry,
    describeReason,
    type Milestone,
    type Role,
    ROLE_NAMES,
  } from '../../../../shared/model/milestone'
  import { operator } from '../../../core/operator.svelte'
  import { app } from '../../../core/state.svelte'
  import { Task } from '../../../core/task.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import { drafts } from './board-state.svelte'

  let { milestone, onclose }: { milestone: Milestone; onclose(): void } = $props()

  const { name, roles, role: current, rejections, edited, summary, history } = $derived(milestone)
  const earlier = $derived(roles.slice(0, roles.findIndex(({ role }) => role === current) + 1))
  const last = $derived(history.at(-1))
  const task = new Task()
  let decision = $state<AnswerEntry['decision']>('retry')
  let back = $state<Role>()
  const key = $derived(`guidance ${name}`)
  const note = $derived(drafts[key] ?? '')
  let amend = $state(true)
  let keepChanges = $state(false)

  async function answer(by: string): Promise<void> {
    const retry = decision === 'retry' ? { role: back, keepChanges } : {}
    await app.call('milestone.answer', { name, operator: by, decision, note, amend: edited && amend, ...retry })
    delete drafts[key]
    onclose()
  }
</script>

<Dialog title="Your decision on the milestone {name}" {onclose}>
  <form class="stack" onsubmit={() => task.run(() => operator.sign(answer))}>
    <p><strong>{summary}</strong></p>
    {#if last?.kind === 'gate' && last.reasons.length}
      <ul class="small scroll">
        {#each last.reasons as reason, at (at)}<li>{describeReason(reason)}</li>{/each}
      </ul>
    {/if}
    <div class="row">
      <label class="check"><input type="radio" value="retry" bind:group={decision} />Try again, from the</label>
      <select
        aria-label="Role"
        disabled={decision !== 'retry'}
        bind:value={() => back ?? current, (role) => (back = role ?? undefined)}
      >
        {#each earlier as { role } (role)}<option value={role}>{ROLE_NAMES[role]}</option>{/each}
      </select>
    </div>
    {#if rejections > 0 && current !== 'evaluator'}
      <label class="check">
        <input type="radio" value="accept" bind:group={decision} />Overrule the rejection, and go on
      </label>
    {/if}
    <label class="check">
      <input type="radio" value="abandon" bind:group={decision} />Abandon the milestone. Its work stays.
    </label>
    <label class="field">
      <span>Guidance, which the next assignments carry</span>
      <textarea rows="3" data-initial bind:value={drafts[key]}></textarea>
    </label>
    {#if edited}
      <label class="check">
        <input type="checkbox" bind:checked={amend} />Seal CONTRACT.md as it is now. Otherwise its edit is undone.
      </label>
    {/if}
    {#if decision === 'retry'}
      <label class="check">
        <input type="checkbox" bind:checked={keepChanges} />What has changed in the folder may stay
      </label>
    {/if}
    <FailureNotice failure={task.failure} />
    <div class="row"><button class="primary" disabled={task.busy}>Record the decision</button></div>
  </form>
</Dialog>

<style>
  ul {
    max-height: 7rem;
    padding-left: 1.25rem;
    overflow-wrap: anywhere;
  }
</style>
