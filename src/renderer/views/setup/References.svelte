<script lang="ts">
  import Paperclip from '@lucide/svelte/icons/paperclip'
  import X from '@lucide/svelte/icons/x'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import type { Draft } from './draft.svelte'

  let { draft }: { draft: Draft } = $props()
  const task = new Task()
  let picker: HTMLInputElement

  async function add(): Promise<void> {
    const files = [...(picker.files ?? [])]
    picker.value = ''
    draft.add(files)
  }
</script>

<div class="row">
  <button type="button" onclick={() => picker.click()}><Paperclip size={16} />Add manuals or schematics</button>
  <input type="file" multiple hidden bind:this={picker} onchange={() => task.run(add)} />
  {#each draft.references as file (file)}
    <button
      type="button"
      class="quiet small"
      aria-label="Remove {file.name}"
      onclick={() => (draft.references = draft.references.filter((other) => other !== file))}
    >
      <span class="clip">{file.name}</span><X size={14} />
    </button>
  {/each}
</div>
<FailureNotice failure={task.failure} />

<style>
  .quiet {
    max-width: 16rem;
  }
</style>
