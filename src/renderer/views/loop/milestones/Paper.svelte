<!-- A paper as it is stored in the station, whatever has happened to its copy in the workspace. -->
<script lang="ts">
  import { app } from '../../../core/state.svelte'
  import { Query } from '../../../core/task.svelte'
  import SourceLines from '../../../source/SourceLines.svelte'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'

  let { name, file, line, onclose }: { name: string; file: string; line?: number; onclose(): void } = $props()

  const paper = new Query(() => app.call('milestone.paper', { name, file }))
</script>

<Dialog wide title="milestones/{name}/{file}" {onclose}>
  <FailureNotice failure={paper.failure} />
  {#if paper.value !== null}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <div class="scroll" tabindex="0" role="document">
      <SourceLines text={paper.value.trimEnd().replace(/\r\n?/g, '\n')} {line} />
    </div>
  {/if}
</Dialog>
