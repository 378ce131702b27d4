<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy'
  import { tick } from 'svelte'
  import { PROMPT_NAMES } from '../../../shared/model/setup'
  import { copyFrom } from '../../core/copy'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'

  const prompts = new Query(() => app.call('setup.prompts', {}))
  let shown = $state<(typeof PROMPT_NAMES)[number]>()
  let copied = $state(false)
  let field = $state<HTMLTextAreaElement>()

  async function copy(name: typeof shown): Promise<void> {
    shown = name
    await tick()
    copied = copyFrom(field)
  }
</script>

<div class="row small">
  <span class="muted grow">For any other assistant:</span>
  {#each PROMPT_NAMES as name (name)}
    <button disabled={!prompts.value} onclick={() => copy(name)}><Copy size={15} />Copy the {name} prompt</button>
  {/each}
</div>
<FailureNotice failure={prompts.failure} />
{#if shown && prompts.value}
  <p class="small" role="status">{copied ? 'Copied. Paste it into your assistant.' : 'Press Ctrl+C to copy it.'}</p>
  <textarea
    class="small"
    aria-label="The {shown} prompt"
    rows="6"
    readonly
    bind:this={field}
    value={prompts.value[shown]}></textarea>
{/if}

<style>
  textarea {
    flex: none;
  }
</style>
