<script lang="ts">
  import type { Place } from '../core/navigation.svelte'
  import { app } from '../core/state.svelte'
  import { Query } from '../core/task.svelte'
  import Markdown from '../markdown/Markdown.svelte'
  import { headingLine } from '../markdown/tree'
  import Dialog from '../ui/Dialog.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import CsvTable from './CsvTable.svelte'
  import SourceLines from './SourceLines.svelte'

  let { place, onclose }: { place: Place; onclose: () => void } = $props()

  const query = new Query(() => app.call('workspace.file', { path: place.file }))
  const file = $derived(query.value)
  const format = $derived(/\.(md|csv)$/i.exec(place.file)?.[1]?.toLowerCase())
  const line = $derived(
    place.line ??
      (place.anchor && file?.kind === 'text' ? headingLine(file.text, place.anchor.toLowerCase()) : undefined),
  )
  let formatted = $derived(format !== undefined && line === undefined)
</script>

<Dialog title={line ? `${place.file}:${line}` : place.file} wide {onclose}>
  <FailureNotice failure={query.failure} />
  {#if file?.kind === 'image'}
    <img src="data:{file.type};base64,{file.base64}" alt={file.path} />
  {:else if file}
    {#if format}
      <div>
        <div class="tabs">
          <button aria-pressed={formatted} onclick={() => (formatted = true)}>
            {format === 'csv' ? 'Table' : 'Formatted'}
          </button>
          <button aria-pressed={!formatted} onclick={() => (formatted = false)}>Source</button>
        </div>
      </div>
    {/if}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="scroll" tabindex="0" role="document">
      {#if !formatted}
        <SourceLines text={file.text} {line} />
      {:else if format === 'csv'}
        <CsvTable text={file.text} />
      {:else}
        <Markdown text={file.text} file={place.file} />
      {/if}
    </div>
  {/if}
</Dialog>

<style>
  img {
    min-height: 0;
    max-width: 100%;
    object-fit: scale-down;
  }
</style>
