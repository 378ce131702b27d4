<!-- What an agent asks of the operator, in the agent's own words. -->
<script lang="ts">
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import Notice from '../../ui/Notice.svelte'
  import { notifyOfNeeds } from './notify.svelte'

  const request = $derived(app.loop?.request)
  notifyOfNeeds()
</script>

{#if request}
  <Notice alert tone="info" title={request.kind === 'approval' ? 'An agent asks for approval.' : 'An agent needs you.'}>
    <p class="words scroll">“{request.text}”</p>
    {#snippet actions()}
      {#if request.kind === 'approval' && nav.view !== 'Review'}
        <button onclick={() => nav.go('Review')}>Go to Review</button>
      {/if}
      <button class="quiet" onclick={() => app.call('loop.dismiss', {})}>Dismiss</button>
    {/snippet}
  </Notice>
{/if}

<style>
  .words {
    max-height: 4.5em;
    overflow-wrap: anywhere;
  }
</style>
