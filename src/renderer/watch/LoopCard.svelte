<script lang="ts">
  import type { WatchState } from '../../shared/model/remote'
  import Tag from '../ui/Tag.svelte'
  import { standingOf } from '../views/loop/words'

  let { loop, needed }: { loop: NonNullable<WatchState['loop']>; needed: boolean } = $props()
</script>

<section class="card stack tight" aria-label="Loop">
  <h2 class="eyebrow">Loop</h2>
  <div class="row apart">
    <strong>{standingOf(loop)}</strong>
    {#if needed}<Tag tone="warn">Needs a person</Tag>{/if}
  </div>
  {#if loop.iteration}<p class="small muted">Iteration {loop.iteration}{loop.activity && `: ${loop.activity}`}</p>{/if}
</section>
