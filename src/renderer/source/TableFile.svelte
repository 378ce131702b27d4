<!-- A table of any length, a page at a time, decoded and split as it was read. -->
<script lang="ts">
  import { app } from '../core/state.svelte'
  import { Query } from '../core/task.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Tabs from '../ui/Tabs.svelte'
  import RowsTable from './RowsTable.svelte'

  const PAGE_ROWS = 200
  const LINES_ABOVE = 3

  let { file, line: wanted }: { file: string; line: number | undefined } = $props()
  let marked = $derived(wanted)
  let line = $derived(Math.max(1, (marked ?? 1) - LINES_ABOVE))
  let whole = $state(false)

  const query = new Query(() => app.call('workspace.rows', { path: file, line, count: PAGE_ROWS, whole }))
  const page = $derived(query.value)

  function go({ currentTarget: field }: { currentTarget: HTMLInputElement }): void {
    if (field.value && field.checkValidity()) marked = field.valueAsNumber
  }
</script>

<div class="row">
  <Tabs
    options={[false, true]}
    value={whole}
    textOf={(is) => (is ? 'Source' : 'Table')}
    onpick={(is) => (whole = is)}
  />
  <span class="grow"></span>
  <label class="row small">Go to line <input type="number" min="1" max="1000000000" onchange={go} /></label>
  <button disabled={line === 1} onclick={() => (line = Math.max(1, line - PAGE_ROWS))}>Earlier</button>
  <button disabled={!page?.next} onclick={() => (line = page?.next ?? line)}>Later</button>
</div>
<FailureNotice failure={query.failure} />
{#if page?.rows.length}
  {#key page.rows[0]?.line}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="scroll" tabindex="0" role="document"><RowsTable {page} {marked} {whole} /></div>
  {/key}
{:else if !query.failure}
  <p class="muted" role="status">{page ? `The file ends before line ${line}.` : 'Reading the file…'}</p>
{/if}

<style>
  input {
    width: 8rem;
  }
</style>
