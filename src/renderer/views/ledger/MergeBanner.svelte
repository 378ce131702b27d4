<script lang="ts">
  import { app } from '../../core/state.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Merge from './Merge.svelte'

  let merging = $state(false)
  const due = $derived(app.gate?.history.due ?? [])
</script>

{#if due.length}
  <Notice tone="warn" title="This workspace's history needs a merge.">
    {due.join(' ')}
    {#snippet actions()}<button onclick={() => (merging = true)}>Merge histories…</button>{/snippet}
  </Notice>
{/if}
{#if merging}<Merge onclose={() => (merging = false)} />{/if}
