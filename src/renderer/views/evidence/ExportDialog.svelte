<script lang="ts">
  import { untrack } from 'svelte'
  import { type ExportFormat, type Paper, PAPERS, type Scope } from '../../../shared/model/export'
  import type { RunSummary } from '../../../shared/model/run'
  import { dateTime } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'

  interface Props {
    /** The newest, which are offered until all have been fetched. */
    runs: RunSummary[]
    /** What is chosen at first. */
    scope?: Scope
    onclose: () => void
  }
  let { runs: newest, scope: first = { of: 'counted' }, onclose }: Props = $props()

  const FORMATS = [
    ['html', 'Report', 'One page to send: failures, requirements, runs, charts and approvals.'],
    ['csv', 'Readings', 'A row for each reading, for a spreadsheet.'],
    ['junit', 'JUnit XML', 'The requirements, steps and recordings, for a CI server.'],
    ['openhtf', 'OpenHTF JSON', 'A file for each run and each recording.'],
  ] as const
  const OF_LOT = [['units', 'Units', 'A row for each unit, with its result and its readings.']] as const
  const NAMED = { run: 'Run', unit: 'Unit', lot: 'Lot' }
  const LETTER_REGIONS = ['US', 'CA', 'MX', 'PH']

  let of = $state(untrack(() => first.of))
  let picked = $state(untrack(() => ('name' in first ? first.name : '')))
  let paper = $state<Paper>(LETTER_REGIONS.includes(new Intl.Locale(navigator.language).region ?? '') ? 'Letter' : 'A4')
  let done = $state.raw<{ text: string; verified: boolean; url?: string } | null>(null)
  const task = new Task()
  const all = new Query(() => app.call('evidence.runs', {}))
  const runs = $derived(all.value ?? newest)

  const distinct = (names: (string | null | undefined)[]): { name: string; label: string }[] =>
    [...new Set(names.filter((name) => typeof name === 'string'))].map((name) => ({ name, label: name }))
  const choices = $derived({
    run: runs.map(({ id, evidence, procedure, serial, verdict, simulated, startedAt }) => ({
      name: id,
      label: [evidence[0], procedure, serial, simulated ? `${verdict} in simulation` : verdict, dateTime(startedAt)]
        .filter(Boolean)
        .join(', '),
    })),
    unit: distinct(runs.map(({ serial }) => serial)),
    lot: distinct(runs.map(({ lot }) => lot)),
  })
  const scope = $derived.by((): Scope => {
    if (of === 'counted' || of === 'all') return { of }
    // What was asked for may be older than the newest, and no other must be exported in its place.
    if (!all.value && of === first.of) return { of, name: picked }
    return { of, name: (choices[of].find(({ name }) => name === picked) ?? choices[of][0])?.name ?? '' }
  })
  const canSavePdf = $derived(app.desk?.nativeDialog)

  function start(work: () => Promise<typeof done>): Promise<void> {
    return task.run(async () => {
      done = null
      done = await work()
    })
  }

  async function save(format: ExportFormat): Promise<typeof done> {
    const { files, inStation, verified } = await app.call('evidence.export', { format, scope, forCopy: true })
    const [only, more] = files
    if (!only) return { text: 'There is no run to export.', verified }
    if (more) return { text: `${files.length} files are now in ${only.file.replace(/[\\/][^\\/]*$/, '')}`, verified }
    const { text } = await app.call('evidence.download', { path: only.path, inStation })
    const href = URL.createObjectURL(new Blob([text]))
    const download = only.path.split('/').slice(2).join('-')
    Object.assign(document.createElement('a'), { href, download }).click()
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
    return { text: inStation ? `${download} is ready.` : `It is also in the workspace, as ${only.path}`, verified }
  }

  async function print(): Promise<typeof done> {
    const { saved, url, verified } = await app.call('desk.print', { scope, paper })
    if (!url) return saved ? { text: `Saved as ${saved}`, verified } : null
    window.open(url, '_blank', 'noopener')
    return { text: 'The report opens in a new tab. For a PDF, pick Save as PDF there.', verified, url }
  }
</script>

<Dialog title="Export the evidence" {onclose}>
  <fieldset class="scope" disabled={task.busy} onchange={() => (done = null)}>
    <label class="field">
      <span>What to export</span>
      <select bind:value={of}>
        <option value="counted">The runs that count</option>
        <option value="run" disabled={!choices.run.length}>One run</option>
        <option value="unit" disabled={!choices.unit.length}>One unit</option>
        <option value="lot" disabled={!choices.lot.length}>One lot</option>
        <option value="all">Everything</option>
      </select>
    </label>
    {#if 'name' in scope}
      <label class="field grow">
        <span>{NAMED[scope.of]}</span>
        <select value={scope.name} onchange={({ currentTarget }) => (picked = currentTarget.value)}>
          {#each choices[scope.of] as { name, label } (name)}<option value={name}>{label}</option>{/each}
        </select>
      </label>
    {/if}
  </fieldset>
  <p class="small muted">
    {#if of === 'counted'}
      For a reviewer: the runs behind each status, with failures and waivers. Only the readings include rehearsals.
    {:else if of === 'all'}
      Every run in full, with rehearsals and earlier candidates.
    {:else}
      The report says what it leaves out, and still lists every failure that counts.
    {/if}
  </p>
  <div class="file">
    <div class="grow">
      <p><strong>{canSavePdf ? 'PDF' : 'Paper or PDF'}</strong></p>
      <p class="small muted">The report, laid out in pages.</p>
    </div>
    {#if canSavePdf}
      <select aria-label="Paper" bind:value={paper}>
        {#each PAPERS as each (each)}<option>{each}</option>{/each}
      </select>
    {/if}
    <button class="primary" aria-disabled={task.busy} onclick={() => start(print)}>
      {canSavePdf ? 'Save as PDF…' : 'Print…'}
    </button>
  </div>
  {#each [...FORMATS, ...(of === 'lot' ? OF_LOT : [])] as [format, name, about] (format)}
    <div class="file">
      <div class="grow">
        <p><strong>{name}</strong></p>
        <p class="small muted">{about}</p>
      </div>
      <button aria-label="Save {name}" aria-disabled={task.busy} onclick={() => start(() => save(format))}>Save</button>
    </div>
  {/each}
  <FailureNotice failure={task.failure} />
  {#if done && !done.verified}
    <Notice alert tone="bad" title="The evidence is not as it was signed.">
      The report says so, and names each file. So does Verify in the Ledger view.
    </Notice>
  {/if}
  <p class="small outcome" role="status">
    {task.busy ? 'Checking the evidence, and writing…' : (done?.text ?? '')}
    {#if done?.url}<a href={done.url} target="_blank" rel="noopener">Open it again</a>{/if}
  </p>
</Dialog>

<style>
  .scope,
  .file {
    display: flex;
    align-items: center;
    gap: 0.75rem;
  }
  .file {
    padding-top: 0.75rem;
    border-top: 1px solid var(--line);
  }
  .outcome {
    min-height: 1.4em;
    overflow-wrap: anywhere;
  }
</style>
