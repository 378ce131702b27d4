<script lang="ts">
  import { unitBeside, within } from '../../../../shared/limit'
  import type { WatchedChannel } from '../../../../shared/model/monitor'
  import { ageOf } from '../../../core/ambient.svelte'
  import { app } from '../../../core/state.svelte'
  import { amountBeside } from '../../../series/lanes'
  import Tag from '../../../ui/Tag.svelte'

  let { channel, device, onlimit }: { channel: WatchedChannel; device: string; onlimit: () => void } = $props()

  const { name, unit, latest, limit, trips, breach } = $derived(channel)
  const stale = $derived(channel.stale || app.contact !== 'up')
  const outside = $derived(limit !== null && latest !== null && !within(limit, latest.value))
</script>

<div class={['readout', { broken: breach }]} role="group" aria-label="{device}.{name}">
  <p class="line small">
    <span class="clip" title={name}>{name}</span>
    <button class="link clip" aria-label="Limit of {name}: {limit?.text ?? 'none'}" onclick={onlimit}>
      {limit ? `${trips ? 'Trips unless ' : ''}${limit.text}` : 'Set a limit'}
    </button>
  </p>
  <p class="line figures">
    <span class={['value', 'nowrap', { muted: stale, wrong: outside }]}>
      {latest ? amountBeside(latest.value, unit, limit)[0] : '–'} <span class="unit">{unitBeside(limit, unit)}</span>
    </span>
    <span class="age muted nowrap">
      {#if stale}<Tag tone="warn">STALE</Tag>{/if}
      {#if breach}<strong class="wrong">{breach.tripped ? 'TRIPPED' : 'BROKEN'}</strong>{/if}
      {latest ? `${ageOf(latest.at)} ago` : 'no reading'}
    </span>
  </p>
</div>

<style>
  .readout {
    flex: none;
    padding: 0.15rem 0.6rem 0.1rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .broken {
    border-color: var(--bad);
    background: var(--bad-soft);
  }
  .line {
    display: flex;
    align-items: baseline;
    justify-content: space-between;
    gap: 0 0.5rem;
  }
  .line.figures {
    flex-wrap: wrap;
  }
  .link {
    white-space: nowrap;
  }
  .value {
    font-size: 1.9rem;
    font-weight: 600;
    letter-spacing: -0.02em;
    line-height: 1.2;
  }
  .unit {
    font-size: var(--text-l);
    font-weight: 500;
  }
  .age {
    font-size: var(--text-xs);
  }
</style>
