<script lang="ts">
  const PAGE = 1000

  let { text, line }: { text: string; line: number | undefined } = $props()
  const lines = $derived(text.split(/\r?\n/))
  let from = $derived(Math.max(0, (line ?? 0) - PAGE))
  let to = $derived((line ?? 0) + PAGE)

  function reveal(element: HTMLElement): void {
    element.scrollIntoView({ block: 'center' })
  }
</script>

{#if from > 0}<button onclick={() => (from = Math.max(0, from - PAGE))}>Show earlier lines</button>{/if}
<div class="mono">
  {#each lines.slice(from, to) as content, at (from + at)}
    <div class="line">
      <span class="number" aria-hidden="true">{from + at + 1}</span>
      {#if from + at + 1 === line}<mark {@attach reveal}>{content}</mark>{:else}<span>{content}</span>{/if}
    </div>
  {/each}
</div>
{#if to < lines.length}<button onclick={() => (to += PAGE)}>Show later lines</button>{/if}

<style>
  .line {
    display: grid;
    grid-template-columns: 3.5rem minmax(0, 1fr);
  }
  .line > * {
    padding-left: 0.6rem;
    white-space: pre-wrap;
  }
  .number {
    padding-right: 0.6rem;
    color: var(--muted);
    text-align: right;
    user-select: none;
  }
  mark {
    background: var(--accent-soft);
    box-shadow: inset 3px 0 var(--accent);
    color: inherit;
  }
</style>
