<!-- Where a value lies in its limit band. -->
<script lang="ts">
  import type { Bounds } from './readings'

  let { value, bounds, failed }: { value: number; bounds: Bounds; failed: boolean } = $props()

  const [START, END] = [20, 80]
  const position = $derived.by(() => {
    const { min, max } = bounds
    // An open band has no width of its own, so the bound's size gives the scale.
    const reach = Math.abs(min ?? max ?? 0) || Math.abs(value) || 1
    const low = min ?? (max ?? 0) - reach
    const high = max ?? low + reach
    const share = high > low ? (value - low) / (high - low) : 0.5 + Math.sign(value - low)
    return Math.min(99, Math.max(1, START + share * (END - START)))
  })
</script>

<div class="gauge" aria-hidden="true">
  <span
    class={['band', { low: bounds.min !== null, high: bounds.max !== null }]}
    style:left="{bounds.min === null ? 0 : START}%"
    style:right="{bounds.max === null ? 0 : 100 - END}%"
  ></span>
  <span class={['needle', { failed }]} style:left="{position}%"></span>
</div>

<style>
  .gauge {
    position: relative;
    height: 8px;
    margin: 0.35rem 0 0.5rem;
    background: var(--hover);
  }
  span {
    position: absolute;
    top: 0;
    bottom: 0;
  }
  .band {
    border: 0 solid var(--muted);
    background: color-mix(in srgb, var(--good) 28%, var(--surface));
  }
  .low {
    border-left-width: 1px;
  }
  .high {
    border-right-width: 1px;
  }
  .needle {
    width: 4px;
    margin: -5px -2px;
    border-radius: 2px;
    background: var(--text);
  }
  .failed {
    background: var(--bad);
  }
</style>
