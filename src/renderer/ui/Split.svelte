<!-- Two panes, one above the other, with a bar between them that the pointer or the arrow keys move. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  interface Props {
    label: string
    /** The upper pane's part of the height. Neither pane gets less than it needs to be used. */
    share: number
    /** With none, the lower pane has all the room. */
    upper?: Snippet
    lower: Snippet
  }
  let { label, share = $bindable(), upper, lower }: Props = $props()

  const STEP = 0.05
  let whole: HTMLElement
  let top = $state<HTMLElement>()

  const move = (to: number): number => (share = Math.min(0.9, Math.max(0.1, to)))

  function drag({ currentTarget, pointerId, clientY, type }: PointerEvent & { currentTarget: HTMLElement }): void {
    if (type === 'pointerdown') currentTarget.setPointerCapture(pointerId)
    else if (currentTarget.hasPointerCapture(pointerId)) {
      const box = whole.getBoundingClientRect()
      move((clientY - box.top) / box.height)
    }
  }

  function press(event: KeyboardEvent): void {
    const step = { ArrowUp: -STEP, ArrowDown: STEP }[event.key]
    if (!step || !top) return
    event.preventDefault()
    move(top.offsetHeight / whole.offsetHeight + step)
  }
</script>

<div class={['split', { parted: upper }]} bind:this={whole}>
  {#if upper}
    <div class="upper" style:flex-basis="{100 * share}%" bind:this={top}>{@render upper()}</div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (a separator that takes the focus is a control) -->
    <div
      class="bar"
      role="separator"
      tabindex="0"
      title="Drag to resize"
      aria-label={label}
      aria-valuenow={Math.round(100 * share)}
      onpointerdown={drag}
      onpointermove={drag}
      onkeydown={press}
    ></div>
  {/if}
  <div class="lower">{@render lower()}</div>
</div>

<style>
  .split,
  .upper,
  .lower {
    display: flex;
    flex-direction: column;
  }
  .split {
    flex: 1 1 0;
    min-height: 0;
  }
  .parted {
    min-height: 25rem;
  }
  .upper {
    flex: 0 1 auto;
    min-height: 8rem;
  }
  .lower {
    flex: 1 1 0;
    min-height: 0;
  }
  .parted .lower {
    min-height: 16rem;
  }
  .bar {
    display: grid;
    flex: none;
    place-items: center;
    height: 1rem;
    cursor: row-resize;
    touch-action: none;
  }
  .bar::after {
    width: 4rem;
    height: 4px;
    border-radius: 2px;
    background: var(--line-strong);
    content: '';
  }
  @media (max-width: 700px) {
    .split,
    .lower {
      flex: none;
    }
  }
</style>
