<!-- Writes a new contract, or edits a draft's. -->
<script lang="ts">
  import { app } from '../../../core/state.svelte'
  import { Query, Task } from '../../../core/task.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import Fault from './Fault.svelte'
  import { board, drafts, typedName } from './board-state.svelte'

  let { draft, onclose }: { draft?: string; onclose(): void } = $props()

  const start = new Query(() =>
    draft ? app.call('milestone.paper', { name: draft, file: 'CONTRACT.md' }) : app.call('milestone.template', {}),
  )
  const task = new Task()
  const key = $derived(`contract ${draft ?? ''}`)
  const contract = $derived(drafts[key] ?? start.value ?? '')
  let field = $state<HTMLTextAreaElement>()

  async function save(): Promise<void> {
    const name = draft ?? typedName()
    board.selected = (await app.call('milestone.create', { name, contract, replace: draft !== undefined })).name
    delete drafts[key]
    if (!draft) delete drafts.name
    onclose()
  }
</script>

<Dialog wide title={draft ? `The contract of ${draft}` : 'New milestone'} {onclose}>
  <form class="stack" onsubmit={() => task.run(save)}>
    {#if !draft}
      <label class="field"><span>Name</span><input required data-initial bind:value={drafts.name} /></label>
    {/if}
    <label class="field">
      <span>Contract</span>
      <textarea
        class="mono small"
        rows="15"
        spellcheck="false"
        bind:this={field}
        bind:value={() => contract, (text) => (drafts[key] = text)}></textarea>
    </label>
    <Fault failure={task.failure ?? start.failure} {field} />
    <div class="row">
      <button class="primary" disabled={task.busy}>Save the contract</button>
      <span class="small muted">You can edit it until the first assignment seals it.</span>
    </div>
  </form>
</Dialog>
