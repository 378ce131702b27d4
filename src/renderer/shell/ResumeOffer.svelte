<!-- It stays for as long as the last validation is one that ended early. -->
<script lang="ts">
  import { app } from '../core/state.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import Resume from './Resume.svelte'

  let open = $state(false)
  const resumable = $derived(app.project?.resumable)
  const onclose = (): void => {
    open = false
  }
</script>

{#if resumable}
  <button class="large" onclick={() => (open = true)}>Resume the last run</button>
  {#if open}
    <Dialog title="Resume the validation" {onclose}>
      <Resume runId={resumable.run} step={resumable.step} {onclose} />
    </Dialog>
  {/if}
{/if}
