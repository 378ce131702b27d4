<script lang="ts">
  import { app } from '../core/state.svelte'
  import AsApproved from './AsApproved.svelte'
  import StepOutline from './StepOutline.svelte'

  let { actions = false }: { actions?: boolean } = $props()
  const steps = $derived(app.project?.endings.shutdown?.steps)
</script>

{#if steps?.length}
  <AsApproved kind="shutdown" />
  <StepOutline {steps} {actions} label="Shutdown steps" />
{:else}
  <p>This workspace has no shutdown procedure. Stop runs the safe lists; switch anything else off by hand.</p>
{/if}
