<!-- The newest traffic of a command that is running. -->
<script lang="ts">
  import type { LeaseView } from '../../shared/model/lease'
  import { count } from '../../shared/words'
  import Tail from '../ui/Tail.svelte'
  import Conversation from './Conversation.svelte'

  let { lease }: { lease: LeaseView } = $props()
</script>

<details class="small" open={lease.gated}>
  <summary>Traffic <span class="muted">{count(lease.trafficRows, 'message')}</span></summary>
  <Tail label="Traffic">
    {#if lease.traffic.length}
      <Conversation rows={lease.traffic} startMs={Date.parse(lease.startedAt)} />
    {:else}<span class="muted">Nothing yet.</span>{/if}
  </Tail>
</details>

<style>
  details :global([role='log']) {
    white-space: normal;
  }
</style>
