<script lang="ts">
  import type { WatchState } from '../../shared/model/remote'
  import Status from '../ui/Status.svelte'
  import Tag from '../ui/Tag.svelte'

  const HOLDERS = {
    panel: 'Someone is driving it by hand.',
    agent: 'An agent is driving it.',
    command: "One of the project's programs has it.",
  }

  let { now }: { now: WatchState } = $props()
</script>

<section class="card stack tight" aria-label="Devices">
  <h2 class="eyebrow">Devices</h2>
  {#if now.heldBy}<p>{HOLDERS[now.heldBy]}</p>{/if}
  {#each now.bench.places.filter(({ state }) => state !== 'held') as { detail }, at (at)}<p>{detail}</p>{/each}
  {#each now.bench.devices as { name, state, detail, simulated } (name)}
    <div role="group" aria-label={name}>
      <div class="row apart">
        <span>
          <strong>{name}</strong>
          {#if simulated}<Tag tone="sim">simulated</Tag>{/if}
        </span>
        <Status value={state} />
      </div>
      {#if state !== 'IDLE'}<p class="small muted">{detail}</p>{/if}
    </div>
  {:else}
    <p class="muted">Benchgate drives no device here.</p>
  {/each}
</section>
