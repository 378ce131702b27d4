<script lang="ts">
  import { type BenchView, rowOf } from '../../../shared/model/bench'
  import type { LiveDevice } from '../../../shared/model/live'
  import { nav } from '../../core/navigation.svelte'
  import Status from '../../ui/Status.svelte'
  import Tag from '../../ui/Tag.svelte'

  let { devices, bench, shown }: { devices: LiveDevice[]; bench: BenchView; shown: string } = $props()

  const LISTED = ['serial', 'usb', 'hid']
</script>

<nav class="card stack tight" aria-label="On the bench">
  <h2 class="eyebrow">On the bench</h2>
  {#each devices as { name, connection, kind, unit } (name)}
    {const state = $derived(rowOf(bench, name)?.state)}
    <button class="item" aria-current={name === shown} onclick={() => (nav.device = name)}>
      <span class="grow">
        <strong>{name}</strong><span class="small muted clip">
          {connection}
        </span>{#if !unit && LISTED.includes(kind)}<Tag>not listed as plugged in</Tag>{/if}
      </span>
      {#if state}<Status value={state} />{/if}
    </button>
  {/each}
</nav>

<style>
  nav {
    flex: none;
    padding: 0.75rem 0.5rem;
  }
  h2 {
    padding-inline: 0.6rem;
  }
  .clip {
    display: block;
  }
</style>
