<script lang="ts">
  import type { ApprovalView } from '../../../shared/model/gate'
  import type { Section } from '../../../shared/model/procedure'
  import { dateTime } from '../../core/format'

  let { approval, sections }: { approval: ApprovalView; sections: Section[] } = $props()
  const allowed = $derived(
    [
      ...approval.classes,
      approval.gated && 'gated commands',
      approval.leases && 'leases',
      approval.agents && 'agents',
      approval.standing && 'stands through code changes',
    ].filter(Boolean),
  )
  const limits = $derived(
    Object.entries(approval.limits).flatMap(([device, each]) =>
      Object.entries(each).map(([name, text]) => `${device}.${name}: ${text}`),
    ),
  )
  const titles = $derived(approval.sections?.map((id) => sections.find((section) => section.id === id)?.title ?? id))
</script>

<dl class="facts small">
  <dt>Devices</dt>
  <dd>{approval.devices.join(', ') || 'None'}</dd>
  <dt>Allows</dt>
  <dd>{allowed.join(', ')}</dd>
  {#if limits.length}
    <dt>Limits</dt>
    <dd>
      {#each limits as limit (limit)}<p>{limit}</p>{/each}
    </dd>
  {/if}
  {#if titles}
    <dt>Sections</dt>
    <dd>{titles.join('; ')}</dd>
  {/if}
  <dt>Expiry</dt>
  <dd>{approval.expiresAt ? dateTime(approval.expiresAt) : 'None'}</dd>
  {#if approval.usesLeft !== null}
    <dt>Uses left</dt>
    <dd>{approval.usesLeft}</dd>
  {/if}
</dl>
