<script lang="ts">
  import type { Failure } from '../../shared/errors'
  import { nav } from '../core/navigation.svelte'
  import { app } from '../core/state.svelte'
  import SourceLink from '../source/SourceLink.svelte'
  import Notice from './Notice.svelte'
  import Marked from './Marked.svelte'

  let { failure }: { failure: Failure | null } = $props()
  const refused = $derived(failure?.code === 'refused')
  // After a crash the gate refuses all else, whatever is approved.
  const remedy = $derived(
    app.bench?.interruption
      ? nav.reconciling
        ? undefined
        : toReconcile
      : nav.view === 'Review'
        ? undefined
        : toReview,
  )
</script>

{#snippet toReview()}
  <button onclick={() => nav.go('Review')}>Go to Review</button>
{/snippet}

{#snippet toReconcile()}
  <button onclick={() => (nav.reconciling = true)}>Go to Reconcile</button>
{/snippet}

{#if failure}
  <Notice
    alert
    tone={refused ? 'warn' : 'bad'}
    title={refused ? `Refused by the gate. ${failure.message}` : failure.message}
    actions={refused ? remedy : undefined}
  >
    <p>
      <Marked text={failure.next} />
      {#if failure.source}<SourceLink source={failure.source} />{/if}
    </p>
  </Notice>
{/if}
