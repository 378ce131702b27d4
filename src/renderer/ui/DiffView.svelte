<script lang="ts">
  import type { Diff } from '../../shared/model/gate'
  import { Query } from '../core/task.svelte'
  import FailureNotice from './FailureNotice.svelte'

  const PAGE = 1000
  const SIGNS = { added: '+', removed: '−', context: '', gap: '⋯' }

  let { path, fetch }: { path: string; fetch(): Promise<Diff> } = $props()
  let shown = $state(PAGE)
  const diff = new Query(() => fetch())
  const lines = $derived(diff.value?.lines ?? [])
</script>

<FailureNotice failure={diff.failure} />
{#if diff.value?.note}<p class="small muted">{diff.value.note}</p>{/if}
{#if lines.length}
  <table class="mono" aria-label="Changes to {path}">
    <tbody>
      {#each lines.slice(0, shown) as { kind, text, before, after }, at (at)}
        <tr class={kind}>
          <td class="number">{before}</td>
          <td class="number">{after}</td>
          <td class="sign">{SIGNS[kind]}</td>
          <td class="text">{text}</td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if lines.length > shown}<button onclick={() => (shown += PAGE)}>
      Show more ({lines.length - shown} lines left)
    </button>{/if}
{/if}

<style>
  table {
    border: 1px solid var(--line);
    font-size: var(--text-s);
  }
  td {
    padding: 0 0.4rem;
    border: 0;
  }
  .number,
  .sign {
    width: 1%;
    color: var(--muted);
    text-align: right;
    white-space: nowrap;
    user-select: none;
  }
  .text {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .added {
    background: var(--good-soft);
  }
  .removed {
    background: var(--bad-soft);
  }
  .gap {
    background: var(--sunken);
    color: var(--muted);
  }
</style>
