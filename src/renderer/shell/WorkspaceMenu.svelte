<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
  import { app } from '../core/state.svelte'
  import icon from '../icon.svg'
  import Dialog from '../ui/Dialog.svelte'
  import Opener from './Opener.svelte'

  let open = $state(false)
  const title = $derived(app.project?.title ?? 'Benchgate')
</script>

<button
  class="quiet bezel"
  aria-haspopup="dialog"
  aria-label="Workspace: {title}"
  title={app.desk?.workspace}
  disabled={!app.desk?.workspace}
  onclick={() => (open = !open)}
>
  <img src={icon} alt="" width="30" height="30" />
  <span class="clip">{title}</span>
  {#if app.desk?.workspace}<ChevronDown size={16} />{/if}
</button>

{#if open && app.desk}
  <Dialog title="Open a workspace" onclose={() => (open = false)}>
    <Opener desk={app.desk} onopen={() => (open = false)} />
  </Dialog>
{/if}

<style>
  button {
    justify-content: flex-start;
    gap: 0.6rem;
    max-width: clamp(7rem, 45vw - 20rem, 22rem);
    min-height: 2.75rem;
    margin-right: 0.5rem;
    font-weight: 600;
  }
  button:disabled {
    opacity: 1;
  }
  @media (max-width: 700px) {
    button {
      max-width: none;
      margin-right: 0;
    }
    img {
      display: none;
    }
  }
</style>
