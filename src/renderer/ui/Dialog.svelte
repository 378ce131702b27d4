<!--
  A dialog that makes all but the strip inert. It is not shown with showModal(), which would cover Stop and
  take it out of the keyboard's reach.
-->
<script lang="ts">
  import X from '@lucide/svelte/icons/x'
  import { onMount, type Snippet } from 'svelte'
  import { nav } from '../core/navigation.svelte'

  interface Props {
    title: string
    wide?: boolean
    onclose: () => void
    children: Snippet
  }
  let { title, wide = false, onclose, children }: Props = $props()

  let layer: HTMLElement
  let dialog: HTMLDialogElement
  const close = (): void => onclose()
  const covered = $derived(nav.dialogs.includes(close) && nav.dialogs.at(-1) !== close)

  onMount(() => {
    const [own, opener] = [layer, document.activeElement]
    document.body.append(own)
    dialog.show()
    dialog.querySelector<HTMLElement>('[data-initial]')?.focus()
    nav.dialogs = [...nav.dialogs, close]
    return () => {
      own.remove()
      // Later, since a teardown reads state as it was before the change that caused it.
      queueMicrotask(() => (nav.dialogs = nav.dialogs.filter((other) => other !== close)))
      requestAnimationFrame(() => {
        if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus()
      })
    }
  })
</script>

<div hidden>
  <div class="layer" bind:this={layer} inert={covered}>
    <dialog bind:this={dialog} aria-label={title} class={{ wide }}>
      <header>
        <h2 class="clip">{title}</h2>
        <button class="quiet" aria-label="Close" onclick={close}><X size={18} /></button>
      </header>
      <div class="body stack scroll">{@render children()}</div>
    </dialog>
  </div>
</div>

<style>
  .layer {
    position: fixed;
    inset: var(--strip) 0 0;
    z-index: 10;
    display: flex;
    align-items: flex-start;
    justify-content: center;
    padding: 2rem;
    background: rgb(12 16 22 / 0.5);
  }
  dialog[open] {
    position: static;
    display: flex;
    flex-direction: column;
    width: 38rem;
    max-height: 100%;
    margin: 0;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--surface);
    box-shadow: var(--shadow);
    color: inherit;
  }
  dialog.wide {
    width: 66rem;
  }
  header {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: 0.6rem 0.75rem 0.6rem 1.25rem;
    border-bottom: 1px solid var(--line);
  }
  .body {
    padding: 1rem 1.25rem 1.25rem;
  }
  @media (max-width: 700px) {
    .layer {
      padding: 0.5rem;
    }
    dialog[open] {
      min-width: 0;
    }
  }
</style>
