<script module lang="ts">
  import { perProject } from '../core/per-project.svelte'

  const typed = perProject({ found: '' })
</script>

<script lang="ts">
  import { operator } from '../core/operator.svelte'
  import { app } from '../core/state.svelte'
  import { Task } from '../core/task.svelte'
  import Markdown from '../markdown/Markdown.svelte'
  import DeviceStates from '../run/DeviceStates.svelte'
  import ShutdownSteps from '../run/ShutdownSteps.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Resume from './Resume.svelte'
  import { stop } from './stop.svelte'

  let { onclose }: { onclose: () => void } = $props()

  // Read once: reconciling clears both, and the offer to resume still needs them.
  const interruption = app.bench?.interruption ?? null
  const entry = app.project?.continuity.inFlight

  let safe = $state<boolean>()
  let recorded = $state(false)
  const task = new Task()

  async function record(name: string): Promise<void> {
    await app.call('bench.reconcile', { operator: name, found: typed.found, safe: safe === true })
    typed.found = ''
    if (interruption?.run && safe) recorded = true
    else onclose()
  }
</script>

<Dialog title="Reconcile the bench" wide={!recorded} {onclose}>
  {#if recorded && interruption?.run}
    <p>What you found is recorded.</p>
    <Resume runId={interruption.run} step={interruption.step} {onclose} />
  {:else}
    <div class="halves">
      <div class="stack">
        <h3>1. See what was in flight</h3>
        {#if interruption?.inFlight.length}
          <pre>{interruption.inFlight.join('\n')}</pre>
        {:else if entry}
          <Markdown text={entry.value} file={entry.source.file} />
        {:else}
          <p class="muted">No action was recorded as under way.</p>
        {/if}
        <h3>2. Make the bench safe</h3>
        {#if interruption?.guardian.length}<pre>{interruption.guardian.join('\n')}</pre>{/if}
        {#if app.bench?.devices.length}
          <DeviceStates devices={app.bench.devices} />
          <div><button onclick={() => stop.press()}>Stop: run the safe lists</button></div>
        {/if}
        <ShutdownSteps />
      </div>
      <form class="stack" onsubmit={() => task.run(() => operator.sign(record))}>
        <h3>3. Record what you found</h3>
        <label class="field">
          <span>What did you find?</span>
          <textarea rows="4" required maxlength="10000" bind:value={typed.found} data-initial></textarea>
        </label>
        <fieldset class="stack tight">
          <legend>Is the bench safe now?</legend>
          <label class="check">
            <input type="radio" name="safe" required value={true} bind:group={safe} />Yes, I have checked
          </label>
          <label class="check">
            <input type="radio" name="safe" value={false} bind:group={safe} />No, or I cannot tell
          </label>
        </fieldset>
        <FailureNotice failure={task.failure} />
        <div><button class="primary" disabled={task.busy}>Record what I found</button></div>
      </form>
    </div>
  {/if}
</Dialog>

<style>
  .halves {
    display: grid;
    grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
    align-items: start;
    gap: 2rem;
  }
</style>
