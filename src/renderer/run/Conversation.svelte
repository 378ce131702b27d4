<!-- What passed between a command and its devices, a line for each message. -->
<script lang="ts">
  import type { TrafficDirection, TrafficRow } from '../../shared/model/lease'

  let { rows, startMs }: { rows: TrafficRow[]; startMs: number } = $props()

  const WAYS: Record<TrafficDirection, string> = {
    'from command': 'asked   ',
    'to device': '  sent  ',
    'from device': '  reply ',
  }
  const gated = $derived(rows.some(({ direction }) => direction === 'from command'))
  const width = $derived(rows.reduce((most, { link }) => Math.max(most, link.length), 0))
  const timeOf = (atMs: number): string => ((atMs - startMs) / 1000).toFixed(3).padStart(8)
</script>

<div class="rows">
  {#each rows as { atMs, link, direction, text }, at (at)}
    <div class={['line', { muted: gated && direction !== 'from command' }]}>
      {`${timeOf(atMs)} s  ${link.padEnd(width)}  ${WAYS[direction]}${text}`}
    </div>
  {/each}
</div>

<style>
  .line {
    white-space: pre-wrap;
  }
</style>
