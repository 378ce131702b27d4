<script lang="ts">
  import type { Snippet } from 'svelte'
  import { calibrationFaults, describeCalibration } from '../../shared/model/calibration'
  import { isNotApplicable, judgedNothing, NOTHING_JUDGED, type Run } from '../../shared/model/run'
  import { isMarginal } from '../../shared/model/unit-result'
  import { capitalise, dateTime, shortHash } from '../core/format'
  import FileLinks from '../source/FileLinks.svelte'
  import Notice from '../ui/Notice.svelte'
  import RecordLink from '../ui/RecordLink.svelte'
  import Status from '../ui/Status.svelte'
  import DeviceStates from './DeviceStates.svelte'
  import StepCard from './StepCard.svelte'
  import Trips from './Trips.svelte'
  import { type Listed, stepsOf } from './steps'

  interface Props {
    run: Run
    /** Also shows the steps that passed with nothing more to tell. */
    everyStep?: boolean
    /** What to do next. */
    children?: Snippet
  }
  let { run, everyStep = false, children }: Props = $props()

  const reached = $derived(stepsOf(run).filter(({ item }) => item.attempts.length))
  const passed = ({ item }: Listed): boolean => item.attempts.at(-1)?.verdict === 'PASS' || isNotApplicable(item)
  const hasMore = ({ item: { attempts } }: Listed): boolean =>
    attempts.length > 1 || attempts.some((one) => one.measurements.length + one.notes.length + one.artifacts.length > 0)
  const ordered = $derived([
    ...reached.filter((step) => !passed(step)),
    ...reached.filter((step) => passed(step) && (everyStep || hasMore(step) || isNotApplicable(step.item))),
  ])
  const marginal = $derived(reached.filter(({ item }) => isMarginal(item)).map(({ label }) => label.toLowerCase()))
  const stated = $derived(run.bench === 'SAFE' && run.devices.some((device) => device.stated))
</script>

<section class="card stack rigid" aria-label="Result">
  <div class="row apart">
    <div>
      <p class="eyebrow">{capitalise(run.procedure)} {run.rehearsal ? 'rehearsal' : 'result'}</p>
      <h2>
        {#if run.verdict}<Status large value={run.verdict} simulated={run.simulated} />{:else}Not finished{/if}
      </h2>
    </div>
    {#if run.bench}
      <div class="bench">
        <p class="eyebrow">Bench at the end{stated ? ', as stated' : ''}</p>
        <Status large value={run.bench} />
      </div>
    {/if}
  </div>
  {#if run.ending}<p>{run.ending.detail}</p>{/if}
  {#if run.verdict === 'PASS' && marginal.length}<Notice
      tone="warn"
      title="Passed only marginally: {marginal.join(', ')}."
    />{/if}
  {#if judgedNothing(run)}<Notice tone="warn" title={NOTHING_JUDGED} />{/if}
  {#each calibrationFaults(run.devices) as text, at (at)}<Notice tone="warn" title={text} />{/each}
  {#if run.startedDespite?.length}<Notice tone="warn" title="Started while {run.startedDespite.join(', ')}." />{/if}
  {#if run.recordError}<Notice alert tone="bad" title="The record was not written in full.">
      {run.recordError}
    </Notice>{/if}
  <div class="row small record">
    {#if run.evidence.length}
      <span class="row">
        <span class="muted">Recorded as</span>
        {#each run.evidence as record (record)}
          <RecordLink {record} />
        {/each}
      </span>
    {/if}
    {#if run.serial}<span><span class="muted">Unit</span> {run.serial}</span>{/if}
    {#if run.place}<span><span class="muted">Place</span> {run.place}</span>{/if}
    {#if run.lot}<span><span class="muted">Lot</span> {run.lot}</span>{/if}
    {#if run.variant}<span><span class="muted">Variant</span> {run.variant}</span>{/if}
    <span><span class="muted">Candidate</span> <code>{shortHash(run.candidate)}</code></span>
    <span class="muted">{dateTime(run.startedAt)}{run.operator ? `, ${run.operator}` : ''}</span>
    <FileLinks files={run.artifacts} />
  </div>
  {@render children?.()}
</section>

{#each ordered as { item, label } (label)}<StepCard {item} {label} simulated={run.simulated} />{/each}

{#if run.trips?.length}<Trips trips={run.trips} ended />{/if}

{#if run.devices.length}
  <section class="card stack rigid" aria-label="Devices at the end">
    <h3>Devices at the end</h3>
    <DeviceStates devices={run.devices} />
    {#each run.devices.filter(({ identity, calibration, log }) => identity || calibration || log.length) as device (device.name)}
      <details class="small">
        <summary>
          {device.name} <code class="muted">{device.identity}</code>
          {#if device.calibration}<span class="muted">· {describeCalibration(device.calibration)}</span>{/if}
        </summary>
        <pre>{device.log.join('\n') || 'Nothing was sent to make it safe.'}</pre>
      </details>
    {/each}
  </section>
{/if}

<style>
  .bench {
    text-align: right;
  }
  .record {
    column-gap: 1.25rem;
  }
</style>
