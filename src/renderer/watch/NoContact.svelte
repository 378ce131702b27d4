<!-- Takes the place of all else while nothing is known to be current. -->
<script lang="ts">
  import { nowMs } from '../core/ambient.svelte'
  import { span } from '../core/format'
  import Notice from '../ui/Notice.svelte'
  import BadNews from './BadNews.svelte'
  import { line } from './line.svelte'

  const CAUSES = {
    unreachable:
      'Benchgate cannot be reached. The tunnel may be down, the address switched off, or the command that served it may have ended.',
    late: 'Benchgate does not answer. The network may be down, or Benchgate may hang.',
    locked: 'The secret in this address is missing or out of date. Copy the address from the console again.',
  }

  const { silence, last } = $derived(line)
</script>

<Notice alert tone="bad" title="No contact. The state of the bench is not known, and Stop may not work.">
  {#if silence}<p>{silence.kind === 'failed' ? silence.message : CAUSES[silence.kind]}</p>{/if}
</Notice>
<p>This page keeps trying. If anything may be powered, have someone check the bench.</p>
{#if last}
  <h2 class="eyebrow">Last heard {span(nowMs() - last.nowMs)} ago</h2>
  {#if last.bench.state === 'LIVE'}<Notice tone="warn" title="The bench was LIVE then." />{/if}
  <BadNews now={last} past />
{/if}
