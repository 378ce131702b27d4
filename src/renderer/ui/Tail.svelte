<!-- Text that grows at its end. It follows the end until the operator scrolls back. -->
<script lang="ts">
  import type { Snippet } from 'svelte'

  let { label, fill = false, children }: { label: string; fill?: boolean; children: Snippet } = $props()

  const SLACK_PX = 24

  function follow(box: HTMLElement): () => void {
    let following = true
    const toEnd = (): void => {
      if (following) box.scrollTop = box.scrollHeight
    }
    const onscroll = (): void => {
      following = box.scrollHeight - box.scrollTop - box.clientHeight < SLACK_PX
    }
    const observer = new MutationObserver(toEnd)
    observer.observe(box, { childList: true, characterData: true, subtree: true })
    box.addEventListener('scroll', onscroll)
    toEnd()
    return () => observer.disconnect()
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class={['mono pre scroll', { fill }]} role="log" aria-label={label} tabindex="0" {@attach follow}>
  {@render children()}
</div>

<style>
  div {
    max-height: 13rem;
  }
  .fill {
    flex: 1 1 0;
    min-height: 6rem;
    max-height: none;
  }
</style>
