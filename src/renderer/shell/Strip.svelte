<script lang="ts">
  import FlaskConical from '@lucide/svelte/icons/flask-conical'
  import OctagonX from '@lucide/svelte/icons/octagon-x'
  import Power from '@lucide/svelte/icons/power'
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert'
  import { APPROVAL_STATUS_NAMES } from '../../shared/model/gate'
  import { nowMs } from '../core/ambient.svelte'
  import { PHASE_NAMES, shortHash, span } from '../core/format'
  import { app } from '../core/state.svelte'
  import Status from '../ui/Status.svelte'
  import BenchDialog from './BenchDialog.svelte'
  import ShutdownDialog from './ShutdownDialog.svelte'
  import { stop } from './stop.svelte'
  import WorkspaceMenu from './WorkspaceMenu.svelte'

  const STOP_KEY = 'F9'

  let dialog = $state<'shutdown' | 'bench' | null>(null)
  const lost = $derived(app.contact !== 'up')
  const approval = $derived(app.gate?.grant)
  const stated = $derived(app.bench?.state === 'SAFE' && app.bench.devices.some((device) => device.stated))

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== STOP_KEY) return
    event.preventDefault()
    if (!event.repeat && app.desk?.workspace) void stop.press()
  }
</script>

<svelte:window onkeydowncapture={onkeydown} />

{#snippet flag(words: string)}
  <span class="flag"><TriangleAlert size={15} />{words}</span>
{/snippet}

<header>
  <WorkspaceMenu />
  <div class="cells bezel">
    {#if app.project && app.gate && app.bench}
      <div class="cell phase" role="group" aria-label="Phase">
        <span class="eyebrow">Phase</span>
        {#if app.project.phaseHolds}
          <span class="clip">{app.project.phase ? PHASE_NAMES[app.project.phase.value] : 'Not stated'}</span>
        {:else}
          {@render flag('Validated does not hold')}
        {/if}
      </div>
      <div class="cell candidate" role="group" aria-label="Candidate">
        <span class="eyebrow">Candidate</span>
        {#if app.gate.candidate}
          <span title={app.gate.candidate}><code>{shortHash(app.gate.candidate)}</code></span>
        {:else}
          {@render flag('None')}
        {/if}
      </div>
      <div class="cell" role="group" aria-label="Approval">
        <span class="eyebrow">Approval</span>
        {#if lost}
          {@render flag('Not known')}
        {:else if !approval}
          <span class="clip">Not approved</span>
        {:else if approval.status === 'live'}
          <span class="clip figures">
            Approved{approval.expiresAt ? `, ${span(Date.parse(approval.expiresAt) - nowMs())} left` : ''}
          </span>
        {:else}
          {@render flag(APPROVAL_STATUS_NAMES[approval.status])}
        {/if}
      </div>
      <div class="cell bench" role="status" aria-label="Bench">
        <span class="eyebrow">Bench</span>
        {#if lost}
          {@render flag('NO CONTACT')}
        {:else}
          <button class="quiet" title="Show each device" onclick={() => (dialog = 'bench')}>
            <Status value={app.bench.state} />
            {#if stated}<span class="small muted">as stated</span>{/if}
          </button>
        {/if}
      </div>
      {#if app.bench.simulated || (app.running && app.run?.simulated)}
        <span class="simulated"><FlaskConical size={15} />SIMULATED</span>
      {/if}
    {/if}
  </div>
  <div class="actions bezel">
    <button disabled={!app.project} onclick={() => (dialog = 'shutdown')}><Power size={16} />Shutdown</button>
    <button
      class="stop"
      data-stop
      aria-keyshortcuts={STOP_KEY}
      disabled={!app.desk?.workspace}
      onclick={() => stop.press()}
    >
      <OctagonX size={20} />Stop<kbd aria-hidden="true">{STOP_KEY}</kbd>
    </button>
  </div>
  <p class={['said', { unseen: !stop.said }]} aria-live="polite">{lost ? '' : stop.said}</p>
</header>

{#if dialog === 'shutdown'}<ShutdownDialog onclose={() => (dialog = null)} />{/if}
{#if dialog === 'bench' && app.bench && !lost}<BenchDialog bench={app.bench} onclose={() => (dialog = null)} />{/if}

<style>
  header {
    position: relative;
    z-index: 20;
    display: flex;
    flex: none;
    align-items: center;
    height: var(--strip);
    padding: 0 0.6rem;
    border-bottom: 1px solid #333c48;
    background: var(--bezel);
  }
  .cells,
  .actions,
  .flag,
  .simulated {
    display: flex;
    align-items: center;
    gap: 0.35rem;
    white-space: nowrap;
  }
  .cells {
    flex: 1;
    gap: 0;
    min-width: 0;
  }
  .cell {
    display: grid;
    flex: 0 1 auto;
    min-width: 0;
    padding: 0 1.1rem;
    overflow: hidden;
    border-left: 1px solid var(--line);
    font-weight: 500;
    line-height: 1.4;
  }
  .cell .eyebrow {
    font-size: 0.6875rem;
  }
  .bench {
    --status-size: var(--text-m);
    flex: none;
    min-width: 6.5rem;
    overflow: visible;
  }
  .bench button {
    justify-content: flex-start;
    min-height: 0;
    padding: 0;
    border: 0;
  }
  .flag {
    color: var(--warn);
    font-weight: 600;
  }
  .simulated {
    flex: none;
    margin-right: 0.75rem;
    padding: 0.15rem 0.55rem;
    border: 1px dashed;
    border-radius: 4px;
    color: var(--sim);
    font-size: var(--text-s);
    font-weight: 600;
    letter-spacing: 0.04em;
  }
  .actions {
    gap: 0.6rem;
  }
  .actions button {
    min-height: 2.6rem;
  }
  .stop {
    font-size: var(--text-l);
  }
  kbd {
    margin-left: 0.3rem;
    padding: 0 0.3rem;
    border: 1px solid rgb(255 255 255 / 0.55);
    border-radius: 3px;
    font: 500 var(--text-xs) var(--sans);
  }
  .said:not(.unseen) {
    position: fixed;
    right: 1rem;
    bottom: 1rem;
    padding: 0.5rem 0.9rem;
    border-radius: var(--radius);
    background: var(--text);
    color: var(--surface);
    pointer-events: none;
  }
  @media (max-width: 1180px) {
    .cell {
      padding: 0 0.6rem;
    }
    .candidate {
      display: none;
    }
  }
  @media (max-width: 860px) {
    .phase:not(:has(.flag)),
    kbd {
      display: none;
    }
  }
  @media (max-width: 700px) {
    header {
      display: grid;
      grid-template: 3.4rem 1fr / minmax(0, 1fr) auto;
    }
    .cells {
      grid-area: 2 / span 2;
    }
    .bench {
      order: -1;
      min-width: 0;
      border-left: 0;
    }
    .simulated {
      margin: 0 0 0 auto;
      padding: 0.15rem 0.35rem;
      font-size: var(--text-xs);
    }
    .actions {
      gap: 0.4rem;
    }
    .actions button {
      padding: 0 0.6rem;
    }
  }
</style>
