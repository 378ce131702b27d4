<script lang="ts">
  import { untrack } from 'svelte'
  import type { Procedure, ProcedureKind, Section } from '../../../shared/model/procedure'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import { groupBy } from '../../../shared/points'
  import SourceLink from '../../source/SourceLink.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  interface Props {
    kind: ProcedureKind
    procedure: Procedure | null
    sections: Section[]
    onclose: () => void
  }
  let { kind, procedure, sections, onclose }: Props = $props()

  const ticked = $state(untrack(() => Object.fromEntries((procedure?.sections ?? []).map(({ id }) => [id, true]))))
  const chosen = $derived(sections.map(({ id }) => id).filter((id) => ticked[id]))
  const task = new Task()
  const choose = (ids: string[] | null): Promise<void> =>
    task.run(() => app.call('procedure.choose', { kind, sections: ids }).then(onclose))
</script>

<Dialog title="Sections of the {kind} procedure" {onclose}>
  <p class="muted">Tick the sections that hold its steps. Other steps make another candidate, which needs approval.</p>
  <div class="stack scroll">
    {#each groupBy(sections, ({ source }) => source.file) as [file, inFile] (file)}
      <fieldset class="stack tight">
        <legend>{file}</legend>
        {#each inFile as { id, title, source } (id)}
          <div class="row small">
            <label class="check grow"><input type="checkbox" bind:checked={ticked[id]} />{title}</label>
            <SourceLink {source} label="line {source.line}" />
          </div>
        {/each}
      </fieldset>
    {:else}
      <p>No Markdown file here has a heading. Write the steps under one first.</p>
    {/each}
  </div>
  <FailureNotice failure={task.failure} />
  <div class="row">
    <button class="primary" disabled={!chosen.length || task.busy} onclick={() => choose(chosen)}>
      Use these sections
    </button>
    {#if procedure?.chosen}<button onclick={() => choose(null)}>Let Benchgate find them</button>{/if}
  </div>
</Dialog>
