<!-- Stacked charts of captures, tables or live signals, on one time axis. It fills a parent that has a height. -->
<script lang="ts">
  import { onDestroy, type Snippet, untrack } from 'svelte'
  import { dateTime } from '../core/format'
  import AlteredNotice from '../source/AlteredNotice.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import { Feed } from './feed.svelte'
  import { SCALE_PX } from './lane-chart'
  import type { SourceRef } from './lanes'
  import LaneView from './LaneView.svelte'
  import { shareOf, ticksOf, timeAt, widthOf } from './span'
  import Surface from './Surface.svelte'
  import Toolbar from './Toolbar.svelte'

  interface Props {
    sources: SourceRef[]
    /** Whether the sources are still growing. */
    live?: boolean
    markers?: { at: string; label: string }[]
    /** `start` overlays the sources by channel name, each from its own start. */
    align?: 'clock' | 'start'
    /** Remarks, to stand above the charts and below any bad news. */
    children?: Snippet
  }
  let { sources, live = false, markers = [], align = 'clock', children }: Props = $props()

  const CURSOR_REACH_PX = 4
  const LETTER_PX = 7
  const feed = new Feed()
  let widthPx = $state(0)
  let cursors = $state<number[]>([])
  const columns = $derived(Math.max(0, Math.min(8192, widthPx - SCALE_PX)))
  const picture = $derived(feed.picture)
  /** A parent may create an equal list on each change, so the list is compared by value. */
  const subject = $derived(JSON.stringify([sources, live, align, columns]))
  const marks = $derived(
    markers
      .map(({ at, label }) => ({ at: (Date.parse(at) - (picture?.zeroMs ?? NaN)) / 1000, label }))
      .filter(({ at }) => Number.isFinite(at))
      .toSorted((a, b) => a.at - b.at),
  )

  $effect(() => {
    void subject
    untrack(() => feed.show({ sources, live, columns, overlaid: align === 'start' }))
  })
  onDestroy(() => feed.close())

  function toggleCursors(): void {
    const span = picture?.span
    cursors = cursors.length || !span ? [] : [timeAt(span, 1 / 3), timeAt(span, 2 / 3)]
    if (cursors.length && live) feed.hold()
  }
</script>

<figure class="stack tight" style:--scale="{SCALE_PX}px" aria-busy={!picture && !feed.failure}>
  {#if !live}<AlteredNotice files={sources.map(({ source }) => source)} />{/if}
  {@render children?.()}
  {#if picture}<Toolbar {feed} {live} {cursors} oncursors={toggleCursors} />{/if}
  <FailureNotice failure={feed.failure} />
  <div class={['lanes', { marked: marks.length }]} bind:clientWidth={widthPx}>
    {#if picture}
      {const { span, lanes, zeroMs, axis } = $derived(picture)}
      {#each lanes as lane, at (at)}
        <LaneView against={axis?.name} {lane} {span} {cursors} reachS={(CURSOR_REACH_PX * widthOf(span)) / columns} />
      {/each}
      <div class="axis muted figures">
        <span
          class="zero clip"
          title={zeroMs === null ? undefined : `From ${dateTime(new Date(zeroMs).toISOString())}`}
        >
          {axis?.name ?? 'Time'}
        </span>
        <div class="ticks">
          {#each ticksOf(span, columns, axis?.unit) as { at, text }, index (index)}
            {const fits = $derived((1 - shareOf(span, at)) * columns > (text.length + 1) * LETTER_PX)}
            <span style:left="{100 * shareOf(span, at)}%">{fits ? text : ''}</span>
          {/each}
        </div>
      </div>
      <Surface {feed} {span} {live} {marks} bind:cursors oncursors={toggleCursors} />
    {:else if !feed.failure}
      <p class="muted" role="status">Reading the samples…</p>
    {/if}
  </div>
</figure>

<style>
  figure,
  .lanes {
    flex: 1 0 auto;
  }
  .lanes {
    position: relative;
    display: flex;
    flex-direction: column;
  }
  .marked {
    padding-top: 1.2rem;
  }
  .axis {
    position: sticky;
    bottom: 0;
    display: flex;
    background: var(--surface);
    font-size: var(--text-xs);
  }
  .zero {
    width: var(--scale);
  }
  .ticks {
    position: relative;
    flex: 1;
    contain: strict;
  }
  .ticks span {
    position: absolute;
    padding-left: 0.25rem;
    border-left: 1px solid var(--line-strong);
    white-space: nowrap;
  }
</style>
