<script lang="ts">
  import { untrack } from 'svelte'
  import { applyTheme } from './core/ambient.svelte'
  import { nav } from './core/navigation.svelte'
  import { operator } from './core/operator.svelte'
  import { app } from './core/state.svelte'
  import Banners from './shell/Banners.svelte'
  import OperatorDialog from './shell/OperatorDialog.svelte'
  import Rail from './shell/Rail.svelte'
  import Strip from './shell/Strip.svelte'
  import { unsafeStart } from './shell/unsafe-start.svelte'
  import UnsafeStartDialog from './shell/UnsafeStartDialog.svelte'
  import Welcome from './shell/Welcome.svelte'
  import SourceViewer from './source/SourceViewer.svelte'
  import Contained from './ui/Contained.svelte'
  import FailureNotice from './ui/FailureNotice.svelte'
  import { VIEWS } from './views'
  import Setup from './views/setup/Setup.svelte'

  const View = $derived(VIEWS.find(({ name }) => name === nav.view)?.component)
  const root = $derived(app.desk?.workspace)

  applyTheme()

  $effect(() => {
    void root
    nav.view = 'Overview'
    nav.procedure = 'validation'
    nav.source = null
    // An answer that was meant for one workspace must not be signed in the next.
    nav.reconciling = false
    untrack(() => {
      operator.asking?.(null)
      unsafeStart.asking?.(false)
    })
  })
</script>

<svelte:head><title>{app.project ? `${app.project.title} – Benchgate` : 'Benchgate'}</title></svelte:head>
<svelte:window onkeydown={({ key, repeat }) => key === 'Escape' && !repeat && nav.dialogs.at(-1)?.()} />

<div class="console">
  <Strip />
  <div class="below" inert={nav.dialogs.length > 0}>
    {#key root}<Contained><Banners /></Contained>{/key}
    {#if app.project && app.gate && app.bench && app.panel && app.monitor && app.loop}
      <div class={['work', { stale: app.contact !== 'up' }]}>
        <Rail />
        {#key `${root} ${nav.view}`}
          <main class="scroll grow">
            <Contained>
              <View
                project={app.project}
                gate={app.gate}
                bench={app.bench}
                run={app.run}
                places={app.places}
                panel={app.panel}
                monitor={app.monitor}
                lease={app.lease}
                loop={app.loop}
              />
            </Contained>
          </main>
        {/key}
      </div>
    {:else if app.failure}
      <main>
        <div class="view">
          <FailureNotice failure={app.failure} />
          <div><button onclick={() => app.refresh()}>Try again</button></div>
        </div>
      </main>
    {:else if app.desk && !root}
      <main class="scroll"><Welcome desk={app.desk} /></main>
    {:else if app.contact !== 'lost'}
      <main><p class="view muted" role="status">Reading the workspace…</p></main>
    {/if}
  </div>
</div>

{#if nav.setup && app.desk}
  <Setup desk={app.desk} folder={nav.setup.folder} onclose={() => (nav.setup = null)} />
{/if}
{#if nav.source}
  {#key nav.source}<SourceViewer target={nav.source} onclose={() => (nav.source = null)} />{/key}
{/if}
{#if unsafeStart.asking}<UnsafeStartDialog onanswer={unsafeStart.asking} />{/if}
{#if operator.asking}<OperatorDialog onanswer={operator.asking} />{/if}

<style>
  .console,
  .below {
    display: flex;
    flex-direction: column;
  }
  .console {
    position: fixed;
    inset: 0;
  }
  .below,
  .work {
    flex: 1;
    min-height: 0;
  }
  .work {
    display: flex;
  }
  .stale {
    filter: grayscale(1);
    opacity: 0.6;
  }
  @media (max-width: 700px) {
    .work {
      flex-direction: column;
    }
  }
</style>
