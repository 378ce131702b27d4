<!-- A paper as it is stored in the station, whatever has happened to its copy in the workspace. -->
<script lang="ts">
  import { app } from '../../../core/state.svelte'
  import { Query } from '../../../core/task.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'

  let { name, file, line, onclose }: { name: string; file: string; line?: number; onclose(): void } = $props()

  const paper = new Query(() => app.call('milestone.paper', { name, file }))
</script>

<Dialog wide title="milestones/{name}/{file}" {onclose}>
  <FailureNotice failure={paper.failure} />
  <ol class="mono small">
    {#each paper.value?.trimEnd().split(/\r\n?|\n/) ?? [] as text, at (at)}
      {const marked = $derived(at + 1 === line)}
      <li
        aria-current={marked}
        {@attach (item) => {
          if (marked) item.scrollIntoView({ block: 'center' })
        }}
      >
        {text}
      </li>
    {/each}
  </ol>
</Dialog>

<style>
  ol {
    padding-left: 3.5em;
  }
  li {
    min-height: 1lh;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  li::marker {
    color: var(--muted);
  }
  [aria-current='true'] {
    background: var(--warn-soft);
  }
</style>
