<script lang="ts">
  import { USUAL_FORMATS as EXPORT_FORMATS } from '../../../shared/model/export'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'

  let { onclose }: { onclose: () => void } = $props()

  const ABOUT = {
    html: ['Report', 'One page to send or print: requirements, runs, charts, approvals and hashes.'],
    csv: ['Readings', 'Every reading of every run, for a spreadsheet.'],
    junit: ['JUnit XML', 'The requirements and the newest validation, for a CI server.'],
  }
  const task = new Task()
  const written = new Query(async () => {
    const files = []
    for (const format of EXPORT_FORMATS) files.push({ format, ...(await app.call('evidence.export', { format })) })
    return files
  })

  async function save(path: string): Promise<void> {
    const file = await app.call('workspace.file', { path })
    if (file.kind !== 'text') return
    // Reading the file removed its byte order mark, which a spreadsheet needs to recognise UTF-8.
    const href = URL.createObjectURL(new Blob([path.endsWith('.csv') ? '\ufeff' : '', file.text]))
    Object.assign(document.createElement('a'), { href, download: path.split('/').at(-1) }).click()
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
  }
</script>

<Dialog title="Export the evidence" {onclose}>
  <FailureNotice failure={written.failure ?? task.failure} />
  {#if written.value}
    {#if written.value.some(({ verified }) => !verified)}
      <Notice alert tone="bad" title="The evidence is not as it was signed.">
        The report says so, and names each file. So does Verify in the Ledger view.
      </Notice>
    {/if}
    <p>These files are now in the workspace.</p>
    {#each written.value as { format, path } (format)}
      {const [name, about] = $derived(ABOUT[format])}
      <div class="file">
        <div class="grow">
          <p><strong>{name}</strong> <code>{path}</code></p>
          <p class="small muted">{about}</p>
        </div>
        <button class="nowrap" aria-label="Save a copy of {path}" onclick={() => task.run(() => save(path))}>
          Save a copy
        </button>
      </div>
    {/each}
  {:else if !written.failure}
    <p class="muted" role="status">Checking the evidence, and writing the files…</p>
  {/if}
</Dialog>

<style>
  .file {
    display: flex;
    align-items: center;
    gap: 1rem;
  }
</style>
