<script lang="ts">
  import { describeRefining, type SetupResult } from '../../../shared/model/setup'
  import { count } from '../../core/format'
  import Notice from '../../ui/Notice.svelte'

  let { result, onclose }: { result: SetupResult; onclose: () => void } = $props()
  const focus = (element: HTMLElement): void => element.focus()
</script>

<p>
  Wrote {count(result.written.length, 'file')}{result.git.commit ? ', and made a commit' : ''}.
  {describeRefining(result)}
</p>
{#if result.kept.length}<p class="small muted">Kept as they were: {result.kept.join(', ')}</p>{/if}
{#each result.notes as note (note)}<Notice tone="warn">{note}</Notice>{/each}
<div><button class="primary" onclick={onclose} {@attach focus}>Done</button></div>
