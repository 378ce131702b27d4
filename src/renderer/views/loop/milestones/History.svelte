<script lang="ts">
  import { describeEntry } from '../../../../shared/milestone-words'
  import { type Entry, failedItems, paperName, ROLE_NAMES } from '../../../../shared/model/milestone'
  import { dateTime } from '../../../core/format'
  import Tag from '../../../ui/Tag.svelte'
  import CodeCheckTags from '../CodeCheckTags.svelte'

  let { history, onread }: { history: Entry[]; onread(file: string, line?: number): void } = $props()
</script>

<ol aria-label="Verdicts and decisions">
  {#each history.toReversed() as entry (entry.number)}
    <li class="stack tight">
      <div class="row">
        <strong>{entry.number}. {ROLE_NAMES[entry.role]}</strong>
        {#if entry.kind === 'gate'}
          <Tag tone={entry.status ? 'plain' : 'warn'}>{entry.status ? '1: accepted' : '0: rejected'}</Tag>
          <CodeCheckTags codeChecks={entry.gates} />
          <span class="grow"></span>
          <button class="link small" onclick={() => onread(paperName(entry, 'report'))}>Report</button>
          <button class="link small" onclick={() => onread(paperName(entry, 'gate'))}>Verdict</button>
        {:else}<span class="grow">{describeEntry(entry)}</span>{/if}
        <span class="small muted nowrap">{dateTime(entry.at)}</span>
      </div>
      {#if entry.kind === 'answer'}
        {#if entry.note}<p class="small">“{entry.note}”</p>{/if}
      {:else}
        {#each entry.reasons as { text, line }, at (at)}
          <p class="small">
            {#if line}<button class="link small" onclick={() => onread(paperName(entry, 'report'), line)}>
                Line {line}
              </button>:{/if}
            {text}
          </p>
        {/each}
        {#if entry.status && entry.items.length}
          {const failed = $derived(failedItems(entry))}
          <p class="small">
            {entry.items.length - failed.length} of {entry.items.length} items pass.
            {#each failed as item, at (at)}<Tag tone="warn">{item} fails</Tag>{/each}
          </p>
        {/if}
      {/if}
    </li>
  {/each}
</ol>

<style>
  ol {
    padding: 0;
  }
  li {
    padding: 0.5rem 0;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
</style>
