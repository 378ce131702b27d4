<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left'
  import ChevronRight from '@lucide/svelte/icons/chevron-right'
  import ZoomIn from '@lucide/svelte/icons/zoom-in'
  import ZoomOut from '@lucide/svelte/icons/zoom-out'
  import { scaled } from '../../shared/prefixed'
  import { count } from '../../shared/words'
  import Tag from '../ui/Tag.svelte'
  import type { Feed } from './feed.svelte'
  import { figure } from './lanes'

  interface Props {
    feed: Feed
    live: boolean
    cursors: number[]
    oncursors: () => void
  }
  let { feed, live, cursors, oncursors }: Props = $props()

  const total = (key: 'frames' | 'rejected' | 'gaps'): number =>
    feed.picture?.sources.reduce((sum, { view }) => sum + view.info[key], 0) ?? 0
  const [a, b] = $derived(cursors)
</script>

<div class="row small" role="toolbar" aria-label="Chart">
  {#if live}
    <div class="tabs">
      <button aria-pressed={!feed.held} title="Follow (Space)" onclick={() => feed.follow()}>Follow</button>
      <button aria-pressed={!!feed.held} title="Hold (Space)" onclick={() => feed.hold()}>Hold</button>
    </div>
  {/if}
  <div class="steps">
    <button class="quiet" aria-label="Earlier" title="Earlier (←, or Shift and drag)" onclick={() => feed.pan(-0.5)}>
      <ChevronLeft size={17} />
    </button>
    <button class="quiet" aria-label="Later" title="Later (→, or Shift and drag)" onclick={() => feed.pan(0.5)}>
      <ChevronRight size={17} />
    </button>
    <button class="quiet" aria-label="Zoom in" title="Zoom in (+, the wheel, or drag)" onclick={() => feed.zoom(0.5)}>
      <ZoomIn size={17} />
    </button>
    <button class="quiet" aria-label="Zoom out" title="Zoom out (−, or the wheel)" onclick={() => feed.zoom(2)}>
      <ZoomOut size={17} />
    </button>
    <button class="quiet" title="Show all (0)" onclick={() => feed.follow(Infinity)}>Show all</button>
    <button class="quiet" title="Cursors (C)" aria-pressed={cursors.length > 0} onclick={oncursors}>Cursors</button>
  </div>
  {#if a !== undefined && b !== undefined}<strong class="figures distance">
      B−A {feed.picture?.axis || Math.abs(b - a) >= 1
        ? `${figure(b - a)} ${feed.picture?.axis?.unit ?? 's'}`
        : scaled(b - a, 's', 5)}
    </strong>{/if}
  <span class="grow"></span>
  {#if live && feed.held}<Tag tone="warn">Held: not the present</Tag>{/if}
  {#if total('rejected')}<Tag tone="warn">{total('rejected').toLocaleString('en-US')} rejected</Tag>{/if}
  {#if total('gaps')}<Tag tone="warn">{count(total('gaps'), 'gap')}</Tag>{/if}
  <span class="muted figures">{total('frames').toLocaleString('en-US')} frame{total('frames') === 1 ? '' : 's'}</span>
</div>

<style>
  button {
    min-height: 1.75rem;
  }
  .steps {
    display: flex;
  }
  .quiet[aria-pressed='true'] {
    background: var(--accent-soft);
  }
  .distance,
  .quiet[aria-pressed='true'] {
    color: var(--accent);
  }
</style>
