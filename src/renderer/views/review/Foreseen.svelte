<!-- How some terms were read, and what they would refuse. -->
<script lang="ts">
  import type { Params } from '../../../shared/api'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import Marked from '../../ui/Marked.svelte'
  import Notice from '../../ui/Notice.svelte'

  /** `echo` is for limits that are being typed. */
  let { terms, echo = false }: { terms: Params<'gate.preview'>; echo?: boolean } = $props()

  const asked = $derived.by(() => {
    const { classes, devices, limits, sections, gated, leases } = terms
    return JSON.stringify({ classes, devices, limits, sections, gated, leases })
  })
  const preview = new Query(() => app.call('gate.preview', JSON.parse(asked) as Params<'gate.preview'>))
</script>

<div class="stack tight small" role="status" aria-label="What these terms come to">
  {#if echo}
    {#if preview.failure}<p><strong>{preview.failure.message}</strong> <Marked text={preview.failure.next} /></p>{/if}
    {#each preview.value?.narrowed ?? [] as { device, operation, text }, at (at)}
      <p>{device}.{operation} is narrowed to <strong>{text}</strong></p>
    {/each}
  {/if}
  {#each preview.value?.cautions ?? [] as caution, at (at)}<Notice tone="warn">{caution}</Notice>{/each}
</div>

<style>
  div:not(:has(:global(*))) {
    display: none;
  }
</style>
