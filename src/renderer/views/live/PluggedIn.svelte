<script lang="ts">
  import type { LiveUnit, Survey } from '../../../shared/model/live'
  import Marked from '../../ui/Marked.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Tag from '../../ui/Tag.svelte'

  let { survey, onadd }: { survey: Survey; onadd: (unit: LiveUnit) => void } = $props()
</script>

<section class="card stack small" aria-label="Plugged in">
  <h2 class="eyebrow">Plugged in</h2>
  {#each survey.units as unit, at (at)}
    {const names = $derived(survey.devices.filter((device) => device.unit === unit.key).map(({ name }) => name))}
    <div role="group" aria-label={unit.label}>
      <div class="row">
        <strong class="grow">{unit.label}</strong>
        {#if names.length}<Tag>is {names.join(', ')}</Tag>{/if}
        <button onclick={() => onadd(unit)}>{names.length ? 'Add a channel' : 'Add'}</button>
      </div>
      <code class="muted">{[unit.transport, unit.path, unit.id, unit.serialNumber].filter(Boolean).join(' · ')}</code>
      {#if unit.ambiguous}
        <p>
          <Tag tone="warn">twin</Tag> Another unit looks the same, so this one is known by its socket ({unit.position ??
            unit.path}).
        </p>
      {/if}
    </div>
  {:else}
    <p class="muted">Nothing is listed. A unit appears here when you plug it in.</p>
  {/each}
  {#each survey.faults as { message, next }, at (at)}<Notice tone="info" title={message}>
      <Marked text={next} />
    </Notice>{/each}
</section>

<style>
  section {
    flex: none;
    padding: 0.75rem 1.1rem;
    overflow-wrap: anywhere;
  }
  button {
    min-height: 1.9rem;
  }
</style>
