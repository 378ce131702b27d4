<script module lang="ts">
  import { perProject } from '../../core/per-project.svelte'

  const typed = perProject({ reason: '' })
</script>

<script lang="ts">
  import { describeMissing, type Missing } from '../../../shared/model/history'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { missing, onclose }: { missing: Missing[]; onclose: () => void } = $props()

  const task = new Task()
  let spared = $state<Record<string, boolean>>({})
  const chosen = $derived(missing.filter(({ entry }) => !spared[entry]))

  async function sign(name: string): Promise<void> {
    await app.call('history.remove', { operator: name, reason: typed.reason, missing: chosen })
    typed.reason = ''
    onclose()
  }
</script>

<Dialog title="Sign for a removal" {onclose}>
  <form class="stack" onsubmit={() => task.run(() => operator.sign(sign))}>
    <fieldset class="stack tight">
      <legend>What was removed on purpose?</legend>
      {#each missing as each (each.entry)}
        <label class="check">
          <input type="checkbox" bind:checked={() => !spared[each.entry], (on) => (spared[each.entry] = !on)} />
          {describeMissing(each)}
        </label>
        {#if each.files.length}<pre class="small">{each.files.join('\n')}</pre>{/if}
      {/each}
    </fieldset>
    <label class="field">
      <span>Why?</span>
      <textarea rows="2" required maxlength="10000" bind:value={typed.reason} data-initial></textarea>
    </label>
    <FailureNotice failure={task.failure} />
    <div><button class="primary" disabled={task.busy || chosen.length === 0}>Sign</button></div>
  </form>
</Dialog>
