<!-- What an agent asks of the operator, in the agent's own words. -->
<script lang="ts">
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import Notice from '../../ui/Notice.svelte'
  import { notifyOfNeeds } from './notify.svelte'

  const request = $derived(app.loop?.request)
  const run = $derived(app.loop?.run)
  /** These two views begin with why the loop waits, which may quote the request. */
  const quoted = $derived(
    ['Overview', 'Loop'].includes(nav.view) &&
      run?.status === 'waiting' &&
      request &&
      run.reason.includes(request.text),
  )
  notifyOfNeeds()
</script>

{#if request && !quoted}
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
