<script lang="ts">
  import { type Measurement, wordFor } from '../../shared/model/run'
  import { REPORTED } from '../../shared/reported'
  import { formatUncertainty } from '../../shared/uncertainty'
  import { ageOf } from '../core/ambient.svelte'
  import { dateTime } from '../core/format'
  import Gauge from './Gauge.svelte'
  import Outcome from './Outcome.svelte'
  import { boundsOf, digits, plottable } from './readings'

  let { reading, simulated }: { reading: Measurement; simulated: boolean } = $props()
  const bounds = $derived(boundsOf(reading.limit, reading.unit))
  const value = $derived(plottable(reading))
  const command = $derived(reading.reported ? REPORTED : 'command')
  const origin = $derived({ device: reading.device, operator: 'typed', calc: 'calculated', command }[reading.origin])
</script>

<div class="reading framed figures {reading.verdict}" role="group" aria-label="Reading {reading.name}">
  <div class="row apart small">
    <strong class="name">{reading.name}</strong>
    {#if reading.requirement}<span class="muted grow">{reading.requirement}</span>{/if}
    <Outcome word={wordFor(reading)} marginal={reading.marginal} simulated={simulated && reading.verdict === 'PASS'} />
  </div>
  <p class={['value', { words: typeof reading.value !== 'number' }]}>
    {digits(reading)}
    {#if reading.value !== null}<span class="muted">{reading.unit}</span>{/if}
    {#if reading.value !== null && reading.uncertainty !== undefined}<span class="muted known">
        {formatUncertainty(reading.uncertainty, reading.unit)}
      </span>{/if}
  </p>
  {#if bounds && value !== null && (reading.origin !== 'command' || reading.reported)}<Gauge
      {value}
      {bounds}
      failed={reading.verdict === 'FAIL'}
    />{/if}
  <div class="row apart small">
    <span>
      {reading.limit ? `Limit ${reading.limit.text}` : reading.judged ? '' : 'No limit'}{reading.guardBand === undefined
        ? ''
        : ', with a guard band'}
    </span>
    <span class="muted" title={dateTime(reading.at)}>
      {origin ? `${origin}, ` : ''}{ageOf(reading.at)} ago
    </span>
  </div>
  {#if reading.limitFormula}<p class="small muted">From <code>{reading.limitFormula}</code></p>{/if}
  {#if reading.spread}<p class="small muted">The mean of {reading.raw}</p>{/if}
  {#if reading.reason && (reading.verdict !== 'FAIL' || reading.reason !== `Expected ${reading.limit?.text}.`)}<p
      class="small"
    >
      {reading.reason}
    </p>{/if}
  {#if reading.value === null && reading.raw && !reading.reported}<p class="small">
      Received <code>{reading.raw}</code>
    </p>{/if}
</div>

<style>
  .reading {
    background: var(--sunken);
  }
  .name {
    min-width: 0;
  }
  .FAIL {
    border-color: var(--bad);
  }
  .INCONCLUSIVE {
    border-color: var(--warn-line);
  }
  .value {
    font-size: var(--text-reading);
    font-weight: 500;
    letter-spacing: -0.02em;
    line-height: 1.25;
  }
  .value span,
  .words {
    font-size: var(--text-xl);
  }
  .value .known {
    font-size: 1rem;
    letter-spacing: 0;
    white-space: nowrap;
  }
</style>
