<script lang="ts">
  import type { GateFault } from '../../shared/model/lease'
  import Marked from '../ui/Marked.svelte'
  import Notice from '../ui/Notice.svelte'

  let { fault }: { fault: GateFault } = $props()
</script>

<Notice
  tone={fault.refused ? 'bad' : 'warn'}
  title={fault.refused ? `Refused for ${fault.device}.` : `${fault.device} failed.`}
>
  {#if fault.line}<p><code>{fault.line}</code></p>{/if}
  <p>{fault.reason} <Marked text={fault.next} /></p>
  {#if fault.entry}<pre aria-label="Entry for the profile">{fault.entry}</pre>{/if}
</Notice>
