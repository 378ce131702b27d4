<script lang="ts">
  import type { WatchState } from '../../shared/model/remote'
  import { amountBeside } from '../series/lanes'
  import Tag from '../ui/Tag.svelte'

  let { watches }: { watches: WatchState['monitor'] } = $props()
</script>

<section class="card stack tight figures" aria-label="Monitor">
  <h2 class="eyebrow">Monitor</h2>
  {#each watches as { device, channels } (device)}
    {#each channels as { name, unit, limit, latest, stale } (name)}
      <div>
        <div class="row apart">
          <strong>{device}.{name}</strong>
          {#if latest && !stale}
            <span>{amountBeside(latest.value, unit, limit).join(' ')}</span>
          {:else}
            <Tag tone="warn">No reading</Tag>
          {/if}
        </div>
        {#if limit}<p class="small muted">{limit.text}</p>{/if}
      </div>
    {/each}
  {/each}
</section>
