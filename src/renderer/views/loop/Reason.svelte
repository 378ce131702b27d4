<!-- Why a run waits or ended, in full. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { isTroubled } from '../../../shared/model/bench'
  import type { LoopRun } from '../../../shared/model/loop'
  import { app } from '../../core/state.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Marked from '../../ui/Marked.svelte'
  import { reasonOf } from './words'

  let { run, title, actions }: { run: LoopRun; title?: string; actions?: Snippet } = $props()

  const { status, outcome, failure } = $derived(run)
  const tone = $derived.by(() => {
    if (outcome === 'failed' || (status === 'waiting' && isTroubled(app.bench?.state ?? null))) return 'bad'
    return status === 'interrupted' || outcome === 'blocked' || outcome === 'stalled' ? 'warn' : 'info'
  })
</script>

{#if run.reason && status !== 'running' && status !== 'pausing'}
  <Notice alert={outcome === 'failed'} {tone} {title} {actions}>
    <p><Marked text={reasonOf(run)} /></p>
    {#if failure?.source}<SourceLink source={failure.source} />{/if}
  </Notice>
{/if}

<style>
  p {
    white-space: pre-line;
    overflow-wrap: anywhere;
  }
</style>
