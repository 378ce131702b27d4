<script module lang="ts">
  import { perProject } from '../../core/per-project.svelte'

  /** By requirement. */
  const reasons = perProject<Record<string, string>>({})
</script>

<script lang="ts">
  import { shortHash } from '../../core/format'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  let { requirement, candidate, onclose }: { requirement: string; candidate: string; onclose: () => void } = $props()
  const task = new Task()

  async function carry(name: string): Promise<void> {
    await app.call('requirement.carry', { requirement, candidate, operator: name, reason: reasons[requirement] ?? '' })
    delete reasons[requirement]
    onclose()
  }
</script>

<Dialog title="Carry {requirement} forward" {onclose}>
  <form class="stack" onsubmit={() => task.run(() => operator.sign(carry))}>
    <p>
      Its earlier PASS will count for candidate <code>{shortHash(candidate)}</code>, with your reason signed in the
      ledger.
    </p>
    <label class="field">
      <span>Why does the change not affect it?</span>
      <textarea rows="3" required maxlength="10000" bind:value={reasons[requirement]} data-initial></textarea>
    </label>
    <FailureNotice failure={task.failure} />
    <div><button class="primary" disabled={task.busy}>Sign and carry forward</button></div>
  </form>
</Dialog>
