<script lang="ts">
  import type { GrantView } from '../../../shared/model/gate'
  import type { Section } from '../../../shared/model/procedure'
  import { dateTime } from '../../core/format'
  import { allowances } from './terms.svelte'

  let { grant, sections }: { grant: GrantView; sections: Section[] } = $props()
  const limits = $derived(
    Object.entries(grant.limits).flatMap(([device, each]) =>
      Object.entries(each).map(([name, text]) => `${device}.${name}: ${text}`),
    ),
  )
  const titles = $derived(grant.sections?.map((id) => sections.find((section) => section.id === id)?.title ?? id))
</script>

<dl class="facts small">
  <dt>Devices</dt>
  <dd>{grant.devices.join(', ') || 'None'}</dd>
  <dt>Allows</dt>
  <dd>{[...grant.classes, ...allowances(grant)].join(', ')}</dd>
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
  <dd>{grant.expiresAt ? dateTime(grant.expiresAt) : 'None'}</dd>
  {#if grant.usesLeft !== null}
    <dt>Uses left</dt>
    <dd>{grant.usesLeft}</dd>
  {/if}
</dl>
