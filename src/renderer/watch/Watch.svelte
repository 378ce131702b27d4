<!-- The page of the watching address, made for a phone. -->
<script lang="ts">
  import { applyTheme } from '../core/ambient.svelte'
  import Trips from '../run/Trips.svelte'
  import Contained from '../ui/Contained.svelte'
  import Status from '../ui/Status.svelte'
  import Tag from '../ui/Tag.svelte'
  import BadNews from './BadNews.svelte'
  import BenchCard from './BenchCard.svelte'
  import { line } from './line.svelte'
  import LoopCard from './LoopCard.svelte'
  import MonitorCard from './MonitorCard.svelte'
  import NoContact from './NoContact.svelte'
  import PlacesCard from './PlacesCard.svelte'
  import RunCard from './RunCard.svelte'
  import StopBar from './StopBar.svelte'

  const now = $derived(line.current)
  const title = $derived(line.last?.title ?? 'Benchgate')
  const unknown = $derived(line.silence ? 'NO CONTACT' : 'Connecting…')

  applyTheme()
</script>

<svelte:head><title>{title} – Watching</title></svelte:head>

<div class="page">
  <header class="bezel">
    <div class="grow">
      <h1 class="clip">{title}</h1>
      {#if now?.bench.simulated}<Tag tone="sim">SIMULATED</Tag>{/if}
    </div>
    <div class="state" role="status" aria-label="Bench">
      {#if now}<Status value={now.bench.state} />{:else}<strong>{unknown}</strong>{/if}
    </div>
  </header>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <main class="scroll grow" tabindex="0">
    <div class="stack">
      {#if now}
        <Contained><BadNews {now} /></Contained>
        <Contained>
          <BenchCard {now} />
          {#if now.places.length}<PlacesCard runs={now.places} />{/if}
          {#if now.run}<RunCard run={now.run} />{/if}
          {#if now.bench.trips.length}<Trips trips={now.bench.trips} />{/if}
          {#if now.monitor.length}<MonitorCard watches={now.monitor} />{/if}
          {#if now.loop}<LoopCard loop={now.loop} needed={now.needs.length > 0} />{/if}
        </Contained>
        <p class="small muted">This page can only watch and press Stop. It is no safety interlock.</p>
      {:else if line.silence}
        <NoContact />
      {/if}
    </div>
  </main>
  <StopBar />
</div>

<style>
  .page {
    position: fixed;
    inset: 0;
    display: flex;
    flex-direction: column;
  }
  header {
    --status-size: var(--text-l);
    --sim-soft: transparent;
    display: flex;
    align-items: center;
    gap: 0.75rem;
    min-height: 3.5rem;
    padding: 0.4rem max(0.9rem, 50% - 19rem);
    background: var(--bezel);
  }
  h1 {
    font-size: 1rem;
  }
  .state {
    flex: none;
  }
  .state strong {
    color: var(--warn);
    font-size: var(--text-l);
  }
  main {
    padding: 0.75rem max(0.75rem, 50% - 19rem);
    outline-offset: -2px;
    overflow-wrap: anywhere;
  }
  main :global(.card) {
    padding: 0.75rem 0.9rem;
  }
</style>
