<script lang="ts">
  import type { ProjectState } from '../../../shared/model/project'
  import { requireTableSize, type TableOptions } from '../../../shared/model/table'
  import { base64Of } from '../../core/files'
  import { count, dateTime } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import { labelled } from '../../run/readings'
  import { figure } from '../../series/lanes'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import ReadingNotes from './ReadingNotes.svelte'

  const SETTINGS = [
    ['decimal', 'Decimal mark', { point: 'Point: 1,234.5', comma: 'Comma: 1.234,5' }],
    ['dates', 'Dates', { dmy: 'Day first', mdy: 'Month first' }],
    ['encoding', 'Encoding', { 'windows-1252': 'Windows-1252', 'utf-16le': 'UTF-16 (Unicode Text)' }],
  ] as const

  let { file, project, onclose }: { file: File; project: ProjectState; onclose: () => void } = $props()
  let options = $state<TableOptions>({})
  let requirement = $state<string>()
  let note = $state('')

  async function encode(chosen: File): Promise<string> {
    requireTableSize(chosen.name, chosen.size)
    return base64Of(chosen)
  }

  const encoded = $derived(encode(file))
  const preview = new Query(async () => {
    const asked = { name: file.name, options: { ...options } }
    return app.call('evidence.preview', { ...asked, base64: await encoded })
  })
  const reading = $derived(preview.value)
  /** The command line's options are fields here. */
  const failure = $derived(
    preview.failure?.next.includes('`--') ? { ...preview.failure, next: 'Say which, below.' } : preview.failure,
  )
  const axes = $derived([...new Set([options.x ?? [], reading?.columns.map(({ name }) => name) ?? [], 'row'].flat())])
  const task = new Task()

  async function keep(name: string): Promise<void> {
    const remarks = { operator: name, requirement, note: note.trim() || undefined }
    const { evidence } = await app.call('evidence.import', {
      name: file.name,
      base64: await encoded,
      options,
      ...remarks,
    })
    nav.evidence = { record: evidence }
    onclose()
  }
</script>

<Dialog title="Import {file.name}" wide {onclose}>
  <FailureNotice {failure} />
  {#if reading}
    <p>
      {count(reading.rows, 'row')}, against {reading.x.name} from {figure(reading.x.from)} to {figure(reading.x.to)}
      {reading.x.unit}{reading.startedAt ? `, beginning ${dateTime(reading.startedAt)}` : ''}
    </p>
    <table class="small figures">
      <thead><tr><th>Column</th><th>Values</th><th>Min</th><th>Mean</th><th>Max</th></tr></thead>
      <tbody>
        {#each reading.columns as { name, unit, statistics: found }, at (at)}
          <tr>
            <th scope="row">{labelled(name, unit)}</th>
            <td>{found?.count ?? 0}</td>
            <td>{found?.min}</td>
            <td>{found && figure(found.mean)}</td>
            <td>{found?.max}</td>
          </tr>
        {/each}
      </tbody>
    </table>
    <ReadingNotes notes={reading.notes} />
  {:else if !failure}
    <p class="muted" role="status">Reading the file…</p>
  {/if}
  <div class="fields">
    {#each SETTINGS as [key, label, choices] (key)}
      <label class="field">
        <span>{label}</span>
        <select bind:value={options[key]}>
          <option value={undefined}>{key === 'encoding' ? 'UTF-8' : 'As the file shows'}</option>
          {#each Object.entries(choices) as [value, words] (value)}<option {value}>{words}</option>{/each}
        </select>
      </label>
    {/each}
    <label class="field">
      <span>Chart against</span>
      <select bind:value={options.x}>
        <option value={undefined}>As the file shows</option>
        {#each axes as name (name)}<option value={name}>{name}</option>{/each}
      </select>
    </label>
    <label class="field">
      <span>Requirement</span>
      <select bind:value={requirement}>
        <option value={undefined}>None</option>
        {#each project.requirements as { id }, at (at)}<option value={id}>{id}</option>{/each}
      </select>
    </label>
    <label class="field note">
      <span>Note</span><input placeholder="What it shows, and how it was taken" bind:value={note} />
    </label>
  </div>
  <FailureNotice failure={task.failure} />
  <div class="row">
    <p class="muted small grow">
      The file is copied as it is, and signed as human-reported. It changes no requirement.
    </p>
    <button onclick={onclose}>Cancel</button>
    <button class="primary" disabled={!reading || task.busy} onclick={() => task.run(() => operator.sign(keep))}>
      Import
    </button>
  </div>
</Dialog>

<style>
  .fields {
    display: grid;
    grid-template-columns: repeat(4, minmax(0, 1fr));
    gap: 0.6rem;
  }
  .note {
    grid-column: span 3;
  }
</style>
