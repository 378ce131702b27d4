<script lang="ts">
  import type { Snippet } from 'svelte'

  let { tone = 'plain', children }: { tone?: 'plain' | 'warn' | 'bad' | 'sim'; children: Snippet } = $props()
</script>

<span class="tag {tone}">{@render children()}</span>

<style>
  .tag {
    display: inline-block;
    padding: 0 0.4rem;
    border: 1px solid var(--line);
    border-radius: 4px;
    background: var(--sunken);
    color: var(--muted);
    font-size: var(--text-xs);
    font-weight: 600;
    white-space: nowrap;
  }
  .warn {
    border-color: var(--warn-line);
    background: var(--warn-soft);
    color: var(--warn);
  }
  .bad {
    border-color: var(--bad);
    background: var(--bad-soft);
    color: var(--bad);
  }
  .sim {
    background: var(--sim-soft);
    color: var(--sim);
  }
</style>
