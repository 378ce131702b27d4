<script lang="ts">
  import FlaskConical from '@lucide/svelte/icons/flask-conical'
  import FolderOpen from '@lucide/svelte/icons/folder-open'
  import FolderPlus from '@lucide/svelte/icons/folder-plus'
  import X from '@lucide/svelte/icons/x'
  import type { DeskState } from '../../shared/api'
  import { baseName } from '../core/format'
  import { nav } from '../core/navigation.svelte'
  import { app } from '../core/state.svelte'
  import { Task } from '../core/task.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Notice from '../ui/Notice.svelte'
  import FolderBrowser from './FolderBrowser.svelte'

  let { desk, onopen }: { desk: DeskState; onopen?: () => void } = $props()
  let browsing = $state(false)
  const task = new Task()
  const looping = $derived(app.looping !== null)
  const blocked = $derived(task.busy || looping)
  const recent = $derived(desk.recent.filter((path) => path !== desk.workspace))

  const open = (path: string): Promise<void> => task.run(() => app.call('desk.open', { path }).then(onopen))
  const demo = (): Promise<void> => task.run(() => app.call('desk.demo', {}).then(onopen))

  function setUp(): void {
    onopen?.()
    nav.setup = {}
  }

  async function choose(): Promise<void> {
    if (!desk.nativeDialog) {
      browsing = !browsing
      return
    }
    await task.run(async () => {
      const path = await app.call('desk.pick', {})
      if (path) await app.call('desk.open', { path }).then(onopen)
    })
  }
</script>

{#if desk.workspace}<p class="small muted">Open now: <code>{desk.workspace}</code></p>{/if}
{#if app.busy}
  <Notice tone="warn" title="A run is under way.">Finish it or press Stop, then open another workspace.</Notice>
{:else if app.held}
  <Notice tone="warn" title="Live has the bench.">Press Release there, then open another workspace.</Notice>
{:else}
  {#if looping}
    <Notice tone="info" title="The loop is running.">
      Stop it before you open another workspace. A project that you set up meanwhile is listed here.
    </Notice>
  {/if}
  <div class="row">
    <button class={['large', { primary: !browsing && !looping }]} disabled={blocked} onclick={choose} data-initial>
      <FolderOpen size={18} />Open a folder
    </button>
    <button class="large" disabled={task.busy} onclick={setUp}><FolderPlus size={18} />Set up a project</button>
    <button class="large" disabled={blocked} onclick={demo}><FlaskConical size={18} />Try the demo</button>
  </div>
  <FailureNotice failure={task.failure ?? desk.failure} />
  {#if browsing}
    <FolderBrowser onchoose={open} />
  {:else if recent.length}
    <h3 class="eyebrow">Recent</h3>
    <ul class="bare">
      {#each recent as path (path)}
        <li>
          <button class="item grow" disabled={blocked} onclick={() => open(path)}>
            <strong class="nowrap">{baseName(path)}</strong><span class="clip small muted">{path}</span>
          </button>
          <button
            class="quiet"
            aria-label="Forget {path}"
            onclick={() => task.run(() => app.call('desk.forget', { path }))}
          >
            <X size={16} />
          </button>
        </li>
      {/each}
    </ul>
  {/if}
{/if}

<style>
  li {
    display: flex;
  }
</style>
