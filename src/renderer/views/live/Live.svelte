<script module lang="ts">
  /** It is kept while another view is shown. */
  let share = $state(0.6)
</script>

<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus'
  import type { WorkspaceState } from '../../../shared/api'
  import type { LiveUnit } from '../../../shared/model/live'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import Trips from '../../run/Trips.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Split from '../../ui/Split.svelte'
  import AddDevice from './AddDevice.svelte'
  import DeviceList from './DeviceList.svelte'
  import DevicePane from './DevicePane.svelte'
  import Monitor from './monitor/Monitor.svelte'
  import RunCapture from './monitor/RunCapture.svelte'
  import WatchButton from './monitor/WatchButton.svelte'
  import PluggedIn from './PluggedIn.svelte'
  import Release from './Release.svelte'

  let { gate, bench, panel, monitor, run, lease }: WorkspaceState = $props()

  const occasion = $derived(
    [panel.plugs, gate.candidate, gate.grant?.id, gate.grant?.status, bench.interruption !== null].join(),
  )
  const query = new Query(() => (void occasion, app.call('live.survey', {})))
  const survey = $derived(query.value)
  const device = $derived(survey?.devices.find(({ name }) => name === nav.device) ?? survey?.devices[0])
  const charted = $derived(
    run && app.running
      ? [...run.steps, ...run.shutdown].some(({ attempts }) => attempts.some(({ captures }) => captures.length))
      : monitor.watches.length > 0,
  )
  let adding = $state.raw<{ unit: LiveUnit | null } | null>(null)
</script>

<div class="view fixed">
  <div class="row">
    <h1>Live</h1>
    <span class="grow"></span>
    <Release {panel} />
    {#if device}<WatchButton device={device.name} />{/if}
    <button onclick={() => (adding = { unit: null })}><Plus size={17} />Add device</button>
  </div>
  <FailureNotice failure={query.failure} />
  <Split label="Height of the charts" bind:share upper={charted ? charts : undefined} lower={devices} />
</div>

{#snippet charts()}
  {#if run && app.running}
    <RunCapture {run} />
  {:else}
    <Monitor {monitor} />
  {/if}
{/snippet}

{#snippet devices()}
  {#if survey}
    <div class="panes">
      <div class="stack loose scroll">
        {#if device}<DeviceList devices={survey.devices} {bench} shown={device.name} />{/if}
        {#if bench.trips.length}<Trips trips={bench.trips} />{/if}
        <PluggedIn {survey} onadd={(unit) => (adding = { unit })} />
      </div>
      <div class="stack loose scroll">
        {#if device}
          {#key device.name}<DevicePane {device} refusal={survey.refusal} {gate} {bench} {panel} {lease} />{/key}
        {:else if !gate.failure}
          <section class="card stack">
            <h2>No device is on the bench yet</h2>
            <p>
              Add one that is plugged in, or describe one with <strong>Add device</strong>. It is written to
              <code>bench.yaml</code>, and nothing is sent to it that you have not confirmed or approved.
            </p>
          </section>
        {/if}
      </div>
    </div>
  {:else if !query.failure}
    <p class="muted" role="status">Looking at what is plugged in…</p>
  {/if}
{/snippet}

{#if adding}<AddDevice unit={adding.unit} onclose={() => (adding = null)} />{/if}

<style>
  .view {
    gap: 0.6rem;
    padding-block: 0.75rem;
  }
</style>
