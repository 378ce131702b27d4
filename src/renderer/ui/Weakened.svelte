<!-- The changes by agents after which the code checks may check less. It asks nothing, and shows nothing if there is none. -->
<script lang="ts">
  import type { Weakening } from '../../shared/model/gate'
  import { WEAKENED_TITLE } from '../../shared/model/code-checks'
  import DiffView from './DiffView.svelte'
  import Notice from './Notice.svelte'

  let { weakened = [] }: { weakened?: Weakening[] } = $props()
</script>

{#if weakened.length}
  <section class="rigid" aria-label="Weakened code checks">
    <Notice tone="warn" title={WEAKENED_TITLE}>
      <div class="stack tight scroll list">
        {#each weakened as { path, what, diff }, at (at)}
          <details>
            <summary><code>{path}</code> {what}</summary>
            <DiffView {path} fetch={async () => diff} />
          </details>
        {/each}
      </div>
    </Notice>
  </section>
{/if}

<style>
  .list {
    max-height: 12rem;
    overflow-wrap: anywhere;
  }
</style>
