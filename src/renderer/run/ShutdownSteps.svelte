<script lang="ts">
  import { app } from '../core/state.svelte'
  import StepOutline from './StepOutline.svelte'

  // A run uses the shutdown that was approved with its grant, even if the file has been edited since.
  const pinned = $derived(
    app.run?.grant === app.gate?.grant?.id ? app.run?.shutdown.map(({ step }) => step) : undefined,
  )
  const steps = $derived(pinned?.length ? pinned : app.project?.procedures.shutdown?.steps)
</script>

{#if steps?.length}
  <StepOutline {steps} label="Shutdown steps" />
{:else}
  <p>This workspace has no shutdown procedure. Stop runs the safe lists; switch anything else off by hand.</p>
{/if}
