<!-- What an import would record. -->
<script lang="ts">
  import { LEFT_OUT, leftOutWords, type TableReading } from '../../../shared/model/table'
  import { dateTime } from '../../core/format'
  import { labelled } from '../../run/readings'
  import { figure } from '../../series/lanes'
  import Notes from '../../ui/Notes.svelte'

  let { reading }: { reading: TableReading } = $props()
  const { format, rows, x, startedAt, columns, notes } = $derived(reading)
  const omits = $derived(columns.some(({ leftOut }) => leftOut))
</script>

<p>
  {#if format}<strong>{format}.</strong>{/if}
  {rows.toLocaleString('en')}
  {rows === 1 ? 'row' : 'rows'}, against {x.name} from {figure(x.from)} to {figure(x.to)}
  {x.unit}{startedAt ? `, beginning ${dateTime(startedAt)}` : ''}
</p>
<table class="small figures">
  <thead>
    <tr>
      <th>Column</th><th>Values</th><th>Min</th><th>Mean</th><th>Max</th>{#if omits}<th>{LEFT_OUT}</th>{/if}
    </tr>
  </thead>
  <tbody>
    {#each columns as { name, unit, statistics: found, leftOut }, at (at)}
      <tr>
        <th scope="row">{labelled(name, unit)}</th>
        <td>{(found?.count ?? 0).toLocaleString('en')}</td>
        <td>{found?.min}</td>
        <td>{found && figure(found.mean)}</td>
        <td>{found?.max}</td>
        {#if omits}<td>{leftOutWords(leftOut)}</td>{/if}
      </tr>
    {/each}
  </tbody>
</table>
<Notes {notes} />
