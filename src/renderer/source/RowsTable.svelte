<!-- Rows of a file, each with its line. -->
<script lang="ts">
  import type { TablePage } from '../../shared/model/table'

  interface Props {
    page: TablePage
    /** The line to point at. */
    marked?: number
    /** Whether each row is a whole line of text. */
    whole?: boolean
  }
  let { page, marked, whole = false }: Props = $props()
  const width = $derived(Math.max(1, ...page.rows.map(({ cells }) => cells.length)))
</script>

<table class={['small figures nowrap', { mono: whole, whole }]}>
  <tbody>
    {#each page.rows as { line, cells } (line)}
      <tr class={{ marked: line === marked, header: !whole && page.headers.includes(line) }}>
        <th scope="row" class="muted">{line}</th>
        {#each { length: width }, at (at)}<td>{cells[at] ?? ''}</td>{/each}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  th {
    width: 1%;
    font-weight: normal;
    text-align: right;
    user-select: none;
  }
  th,
  td {
    padding: 0.15rem 0.6rem;
  }
  td {
    border-left: 1px solid var(--line);
  }
  .whole td {
    white-space: pre;
  }
  .header td {
    background: var(--sunken);
    font-weight: 600;
  }
  .marked > * {
    background: var(--accent-soft);
  }
  .marked th {
    box-shadow: inset 3px 0 var(--accent);
  }
</style>
