<script lang="ts">
  import Info from '@lucide/svelte/icons/info'
  import OctagonAlert from '@lucide/svelte/icons/octagon-alert'
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert'
  import type { Snippet } from 'svelte'

  interface Props {
    tone: 'info' | 'warn' | 'bad'
    title?: string
    /** Whether a screen reader should interrupt with it. */
    alert?: boolean
    children?: Snippet
    actions?: Snippet
  }
  let { tone, title, alert = false, children, actions }: Props = $props()
  const Icon = $derived({ info: Info, warn: TriangleAlert, bad: OctagonAlert }[tone])
</script>

<div class="notice {tone}" role={alert ? 'alert' : 'note'}>
  <span class="icon"><Icon size={18} /></span>
  <div class="words">
    {#if title}<p><strong>{title}</strong></p>{/if}
    {@render children?.()}
  </div>
  {#if actions}<div class="row actions">{@render actions()}</div>{/if}
</div>

<style>
  .notice {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    gap: 0.5rem 0.65rem;
    padding: 0.6rem 0.85rem;
    border: 1px solid var(--edge, var(--tone));
    border-radius: var(--radius);
    background: var(--ground);
  }
  .icon {
    display: flex;
    align-items: center;
    height: 1.5em;
    color: var(--tone);
  }
  .words {
    flex: 1 1 11rem;
    min-width: 0;
  }
  .actions {
    align-self: center;
  }
  .info {
    --tone: var(--muted);
    --edge: var(--line);
    --ground: var(--sunken);
  }
  .warn {
    --tone: var(--warn);
    --edge: var(--warn-line);
    --ground: var(--warn-soft);
  }
  .bad {
    --tone: var(--bad);
    --ground: var(--bad-soft);
  }
</style>
