<script lang="ts">
  import type { Failure } from '../../../shared/errors'
  import { describeRefining, type SetupResult } from '../../../shared/model/setup'
  import { count } from '../../../shared/words'
  import Marked from '../../ui/Marked.svelte'
  import Notice from '../../ui/Notice.svelte'

  let { result, unopened, onclose }: { result: SetupResult; unopened: Failure | null; onclose: () => void } = $props()
  const focus = (element: HTMLElement): void => element.focus()
</script>

{#if unopened}
  <Notice alert tone="info" title="The project is set up, but not opened.">
    <p>{unopened.message} <Marked text={unopened.next} /></p>
    <p>Then click the workspace's name in the strip: <code>{result.root}</code> is listed under Recent.</p>
  </Notice>
{/if}
<p>
  Wrote {count(result.written.length, 'file')}{result.git.commit ? ', and made a commit' : ''}.
  {describeRefining(result)}
</p>
{#if result.kept.length}<p class="small muted">Kept as they were: {result.kept.join(', ')}</p>{/if}
{#each result.notes as note, at (at)}<Notice tone="warn">{note}</Notice>{/each}
<div><button class="primary" onclick={onclose} {@attach focus}>Done</button></div>
