<script lang="ts">
  import { isCapture } from '../../shared/model/capture'
  import { isTraffic } from '../../shared/model/lease'
  import { isTable } from '../../shared/model/table'
  import type { FileTarget } from '../core/navigation.svelte'
  import { app } from '../core/state.svelte'
  import { Query } from '../core/task.svelte'
  import Markdown from '../markdown/Markdown.svelte'
  import { headingLine } from '../markdown/tree'
  import KeptTraffic from '../run/KeptTraffic.svelte'
  import SeriesChart from '../series/SeriesChart.svelte'
  import Dialog from '../ui/Dialog.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Tabs from '../ui/Tabs.svelte'
  import AlteredNotice from './AlteredNotice.svelte'
  import SourceLines from './SourceLines.svelte'
  import TableFile from './TableFile.svelte'

  let { target, onclose }: { target: FileTarget; onclose: () => void } = $props()

  /** A run's summary stands for its capture. */
  const source = $derived(target.file.replace(/^(outputs\/runs\/.*)\.summary$/, '$1.arrows'))
  const query = new Query(async () =>
    isCapture(source) || isTable(source) ? null : app.call('workspace.file', { path: source }),
  )
  const file = $derived(query.value)
  const isMarkdown = $derived(/\.md$/i.test(source))
  const line = $derived(
    target.line ??
      (target.anchor && file?.kind === 'text' ? headingLine(file.text, target.anchor.toLowerCase()) : undefined),
  )
  let formatted = $derived(isMarkdown && line === undefined)
</script>

<Dialog title={line ? `${target.file}:${line}` : target.file} wide {onclose}>
  {#if !isCapture(source)}<AlteredNotice files={[source]} />{/if}
  <FailureNotice failure={query.failure} />
  {#if isCapture(source)}
    <div class="scroll chart"><SeriesChart sources={[{ source }]} /></div>
  {:else if isTraffic(source) && !line}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="stack scroll" tabindex="0" role="log" aria-label="Traffic"><KeptTraffic path={source} /></div>
  {:else if isTable(source)}
    <TableFile file={source} {line} />
  {:else if file?.kind === 'image'}
    <img src="data:{file.type};base64,{file.base64}" alt={file.path} />
  {:else if file}
    {#if isMarkdown}
      <div>
        <Tabs
          options={[true, false]}
          value={formatted}
          textOf={(is) => (is ? 'Formatted' : 'Source')}
          onpick={(is) => (formatted = is)}
        />
      </div>
    {/if}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="scroll" tabindex="0" role="document">
      {#if formatted}
        <Markdown text={file.text} file={target.file} />
      {:else}
        <SourceLines text={file.text} {line} />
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
  .chart {
    --lane-height: 10rem;
  }
</style>
