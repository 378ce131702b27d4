<script lang="ts">
  import Monitor from '@lucide/svelte/icons/monitor'
  import Moon from '@lucide/svelte/icons/moon'
  import Smartphone from '@lucide/svelte/icons/smartphone'
  import Sun from '@lucide/svelte/icons/sun'
  import User from '@lucide/svelte/icons/user'
  import { webhookTrouble } from '../../shared/model/remote'
  import { nav } from '../core/navigation.svelte'
  import { operator } from '../core/operator.svelte'
  import { app } from '../core/state.svelte'
  import Tag from '../ui/Tag.svelte'
  import { VIEWS } from '../views'
  import { standingOf } from '../views/loop/words'
  import RemoteDialog from './remote/RemoteDialog.svelte'

  const THEMES = [
    { theme: 'system', label: 'System theme', Icon: Monitor },
    { theme: 'light', label: 'Light theme', Icon: Sun },
    { theme: 'dark', label: 'Dark theme', Icon: Moon },
  ] as const

  let showsRemote = $state(false)
  const remote = $derived(app.desk?.remote)
  const looping = $derived(app.looping)
</script>

<div class="rail">
  <nav class="stack tight grow" aria-label="Views">
    {#each VIEWS.filter(({ isOffered }) => isOffered?.() ?? true) as { name, icon: Icon } (name)}
      <button class="item" aria-current={nav.view === name && 'page'} onclick={() => nav.go(name)}>
        <Icon size={18} />{name}
      </button>
      {#if name === 'Procedure' && app.running && nav.view !== name && nav.view !== 'Lots'}
        <span class="under" role="status">
          <Tag tone={app.run?.prompt ? 'warn' : 'plain'}>{app.run?.prompt ? 'Waiting for you' : 'Running'}</Tag>
        </span>
      {:else if name === 'Places' && app.runningAtPlaces && nav.view !== name}
        <span class="under" role="status"><Tag>Running</Tag></span>
      {:else if name === 'Live' && app.held && nav.view !== name}
        <span class="under" role="status"><Tag>Has the bench</Tag></span>
      {:else if name === 'Loop' && looping && nav.view !== name}
        <span class="under" role="status">
          <Tag tone={looping.status === 'waiting' ? 'warn' : 'plain'}>{standingOf(looping)}</Tag>
        </span>
      {/if}
    {/each}
  </nav>
  <button class="item small" title="The watching address and the webhook" onclick={() => (showsRemote = true)}>
    <Smartphone size={16} />Another room
  </button>
  {#if remote && webhookTrouble(remote.webhook)}
    <span class="under" role="status"><Tag tone="warn">Webhook failed</Tag></span>
  {:else if remote?.watching.failure}
    <span class="under" role="status"><Tag tone="warn">Not served here</Tag></span>
  {/if}
  <button class="item small" title="Change the operator's name" onclick={() => operator.ask()}>
    <User size={16} /><span class="clip">{app.desk?.operator || 'Set your name'}</span>
  </button>
  <div class="tabs" role="group" aria-label="Theme">
    {#each THEMES as { theme, label, Icon } (theme)}
      <button
        aria-label={label}
        title={label}
        aria-pressed={app.desk?.theme === theme}
        onclick={() => app.call('desk.prefer', { theme })}
      >
        <Icon size={16} />
      </button>
    {/each}
  </div>
</div>

{#if showsRemote && remote}<RemoteDialog {remote} onclose={() => (showsRemote = false)} />{/if}

<style>
  .rail {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 0.4rem;
    width: 10rem;
    padding: 1rem 0.6rem 0.75rem;
    overflow-y: auto;
    border-right: 1px solid var(--line);
    background: var(--surface);
  }
  nav button {
    gap: 0.65rem;
    min-height: 2.5rem;
    font-weight: 500;
  }
  .under {
    margin-top: -0.5rem;
    text-align: right;
  }
  .tabs button {
    flex: 1;
    padding: 0;
  }
  @media (max-width: 700px) {
    .rail,
    nav {
      flex: none;
      flex-direction: row;
      align-items: center;
    }
    .rail {
      width: auto;
      padding: 0.3rem 0.5rem;
      overflow: auto hidden;
      border-right: 0;
      border-bottom: 1px solid var(--line);
    }
    .rail .item {
      flex: none;
      width: auto;
    }
    nav :global(svg) {
      display: none;
    }
    .under {
      margin-top: 0;
    }
    .tabs {
      flex: none;
    }
    .tabs button {
      width: 2.5rem;
    }
  }
</style>
