<script lang="ts">
  import { onDestroy, untrack } from 'svelte'
  import type { ProjectState } from '../../../shared/model/project'
  import { requireTableSize, tableOptions, type TableOptions } from '../../../shared/model/table'
  import { upload } from '../../core/files'
  import { capitalise } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import RowsTable from '../../source/RowsTable.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import ImportReading from './ImportReading.svelte'

  const SHOWN_ROWS = 6
  const LINES_ABOVE = 3
  const SETTINGS = [
    ['decimal', 'Decimal mark', { point: 'Point: 1,234.5', comma: 'Comma: 1.234,5' }],
    ['dates', 'Dates', { dmy: 'Day first', mdy: 'Month first', ymd: 'Year first' }],
    [
      'clock',
      'A time like 01:30 or 120059',
      {
        'hh:mm': 'Hours and minutes',
        'mm:ss': 'Minutes and seconds',
        hhmmss: 'Digits: hhmmss',
        number: 'Digits: a number',
      },
    ],
    ['encoding', 'Encoding', { 'windows-1252': 'Windows-1252', 'utf-16le': 'UTF-16 (Unicode Text)' }],
    ['totals', 'Rows like totals or limits', { skip: 'Are left out', keep: 'Are readings' }],
    ['markers', 'A number like -9999', { skip: 'Is no reading', keep: 'Is a reading' }],
    ['rollover', 'A time that goes back', { '12h': '12-hour clock', next: 'Next day or hour', none: 'Out of order' }],
  ] as const
  const TYPED = [
    ['lines', 'Lines', 'All, or as in 7-20'],
    ['header', 'Line of the header', 'As the file shows'],
    ['by', 'A channel for each', 'A column, or none'],
    ['unit', 'Units', 'As in U=mV'],
  ] as const

  let { file, project, onclose }: { file: File; project: ProjectState; onclose: () => void } = $props()
  let options = $state<TableOptions>({})
  let requirement = $state<string>()
  let note = $state('')
  let sent = $state(0)

  const closed = new AbortController()
  onDestroy(() => closed.abort())
  const uploaded = untrack(async () => {
    requireTableSize(file.name, file.size)
    return upload(file, closed.signal, (share) => (sent = share))
  })

  /** The options that `preview` answers for. Until they are the chosen ones, what it holds is out of date. */
  let answered = $state<string>()
  /** A field that is mistyped is left out, so that the file stays in view while it is corrected. */
  const mistyped = $derived(
    TYPED.flatMap(([key, label]) => {
      const problem = tableOptions.shape[key].safeParse(options[key]).error?.issues[0]?.message
      return problem ? [{ key, text: `"${label}" ${problem}.` }] : []
    }),
  )
  const chosen = $derived(
    JSON.stringify({ ...options, ...Object.fromEntries(mistyped.map(({ key }) => [key, undefined])) }),
  )
  const preview = new Query(async () => {
    const asked = chosen
    try {
      const offer = { name: file.name, options: JSON.parse(asked) as TableOptions }
      return await app.call('evidence.preview', { ...offer, earlier: await uploaded })
    } finally {
      if (asked === chosen) answered = asked
    }
  })
  const reading = $derived(answered === chosen && !mistyped.length ? preview.value : null)
  const failure = $derived(answered === chosen ? preview.failure : null)
  const marked = $derived(
    Number(/^: Line (\d+):/.exec(failure?.message.slice(file.name.length) ?? '')?.[1]) || undefined,
  )
  const rows = new Query(async () => {
    const asked = { options: JSON.parse(chosen) as TableOptions, line: marked && Math.max(1, marked - LINES_ABOVE) }
    return app.call('evidence.previewRows', { ...asked, count: SHOWN_ROWS, upload: await uploaded })
  })
  const axes = $derived([...new Set([options.x ?? [], reading?.columns.map(({ name }) => name) ?? [], 'row'].flat())])
  const task = new Task()

  async function keep(name: string): Promise<void> {
    const remarks = { operator: name, requirement, note: note.trim() || undefined }
    const offer = { name: file.name, options: JSON.parse(chosen) as TableOptions, earlier: await uploaded }
    nav.evidence = { record: (await app.call('evidence.import', { ...offer, ...remarks })).evidence }
    onclose()
  }
</script>

{#snippet answers()}
  {#each failure?.choices ?? [] as { option, value, words } (`${option} ${value}`)}
    <button onclick={() => (options = { ...options, [option]: value })}>
      {capitalise(words)}
    </button>
  {/each}
{/snippet}

<Dialog title="Import {file.name}" wide {onclose}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <div class={['scroll', reading ? 'beside' : 'stack']} tabindex="0" role="document">
    {#if mistyped.length}
      <Notice alert tone="warn" title={mistyped.map(({ text }) => text).join(' ')}>
        <p>Correct it, or empty the field.</p>
      </Notice>
    {:else if failure?.choices}
      <Notice alert tone="warn" title={failure.message.replace(`${file.name}: `, '')} actions={answers}>
        <p>Say how to read it.</p>
      </Notice>
    {:else if failure}
      <FailureNotice {failure} />
    {:else if reading}
      <div class="stack"><ImportReading {reading} /></div>
    {:else}
      <p class="muted" role="status">
        {sent < 1 ? `Loading the file… ${Math.round(sent * 100)}%` : 'Reading the file…'}
      </p>
    {/if}
    {#if rows.value?.rows.length}
      <section aria-label="The file as read">
        <h3 class="small muted">The file as read</h3>
        <RowsTable page={rows.value} {marked} />
      </section>
    {/if}
  </div>
  <fieldset class="fields" disabled={task.busy}>
    {#each SETTINGS as [key, label, choices] (key)}
      <label class="field">
        <span>{label}</span>
        <select bind:value={options[key]}>
          <option value={undefined}>{key === 'encoding' ? 'UTF-8' : 'As the file shows'}</option>
          {#each Object.entries(choices) as [value, words] (value)}<option {value}>{words}</option>{/each}
        </select>
      </label>
    {/each}
    {#each TYPED as [key, label, placeholder] (key)}
      <label class="field">
        <span>{label}</span>
        <input
          {placeholder}
          maxlength={key === 'unit' ? 2000 : 200}
          value={options[key] ?? ''}
          onchange={({ currentTarget: { value } }) =>
            (options[key] = (key === 'lines' ? value.replaceAll(' ', '') : value.trim()) || undefined)}
        />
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
  </fieldset>
  <FailureNotice failure={task.failure} />
  <div class="row">
    <p class="muted small grow">
      The file is copied as it is, and signed as human-reported. It changes no requirement.
    </p>
    <button disabled={task.busy} onclick={onclose}>Cancel</button>
    <button class="primary" disabled={!reading || task.busy} onclick={() => task.run(() => operator.sign(keep))}>
      Import
    </button>
  </div>
</Dialog>

<style>
  .beside {
    display: grid;
    grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
    align-items: start;
    gap: 1.25rem;
  }
  .beside > section {
    overflow-x: auto;
  }
  .fields {
    display: grid;
    flex: none;
    grid-template-columns: repeat(5, minmax(0, 1fr));
    gap: 0.6rem;
    padding-top: 0.75rem;
    border-top: 1px solid var(--line);
  }
  .note {
    grid-column: span 2;
  }
</style>
