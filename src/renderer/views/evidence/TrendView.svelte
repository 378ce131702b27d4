<script lang="ts">
  import { REPORTED } from '../../../shared/reported'
  import { driftOf, marginOf, type Trend } from '../../../shared/model/trend'
  import { count } from '../../../shared/words'
  import { theme } from '../../core/ambient.svelte'
  import { dateTime, shortHash } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { figureBeside } from '../../series/lanes'
  import Status from '../../ui/Status.svelte'
  import Tag from '../../ui/Tag.svelte'
  import { PAGE } from './records'
  import { drawTrend } from './trend-chart'

  let { trend, simulated }: { trend: Trend; simulated: boolean } = $props()
  let canvas: HTMLCanvasElement
  let most = $state(PAGE)

  const { points, name, unit } = $derived(trend)
  const margins = $derived(points.flatMap((point) => marginOf(point) ?? []))
  const drift = $derived(driftOf(points))
  const units = $derived(new Set(points.map(({ run }) => run.serial)).size)
  const limits = $derived(new Set(points.map(({ limit }) => limit?.text)).size)
  const amount = (value: number | null): string => (value === null ? 'None' : `${Number(value.toPrecision(3))} ${unit}`)

  $effect(() => (void theme(), drawTrend(canvas, trend, simulated)))
</script>

<figure class="framed stack tight figures" aria-label={simulated ? 'In simulation' : 'On the bench'}>
  <figcaption class="row small">
    {#if simulated}<Tag tone="sim">simulation</Tag>{:else}<strong>On the bench</strong>{/if}
    <span class="grow muted">{count(points.length, 'reading')}{units > 1 ? `, of ${units} units` : ''}</span>
    <span>
      <span class="muted">{limits > 1 ? 'Latest limit' : 'Limit'}</span>
      {points.at(-1)?.limit?.text ?? 'None'}
    </span>
    {#if margins.length}
      <span>
        <span class="muted">Least margin</span> <strong>{amount(margins.reduce((a, b) => Math.min(a, b)))}</strong>
      </span>
    {/if}
    <span>
      <span class="muted">Drift</span>
      {#if drift === null}takes three readings{:else}<strong>{drift > 0 ? '+' : ''}{amount(drift)}</strong> a run{/if}
    </span>
  </figcaption>
  <div class="plot" role="img" aria-label="Chart of {name} across runs"><canvas bind:this={canvas}></canvas></div>
  <table class="small nowrap">
    <thead>
      <tr><th>Run</th><th>Candidate</th><th>Unit</th><th>Reading</th><th>Margin</th><th>Verdict</th></tr>
    </thead>
    <tbody>
      {#each points.slice(-most).toReversed() as point, at (at)}
        {const { run, attempt, value, limit, verdict, marginal, reported, byCommand } = $derived(point)}
        <tr>
          <td>
            <button class="link" onclick={() => (nav.evidence = { run: run.id })}>{run.evidence[0]}</button>
            <span class="muted">{dateTime(run.startedAt)}{attempt > 1 ? `, attempt ${attempt}` : ''}</span>
          </td>
          <td><code>{shortHash(run.candidate)}</code></td>
          <td>{run.serial}</td>
          <td>
            {value === null ? 'No reading' : `${figureBeside(value, limit)} ${unit}`}
            {#if reported}<Tag>typed</Tag>{/if}
            {#if byCommand}<Tag>{REPORTED}</Tag>{/if}
          </td>
          <td title={limit ? `Limit ${limit.text}` : undefined}>{amount(marginOf(point))}</td>
          <td>
            {#if limit || verdict !== 'PASS'}<Status value={verdict} {marginal} {simulated} />{/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if points.length > most}<p><button onclick={() => (most += PAGE)}>Show older readings</button></p>{/if}
</figure>

<style>
  figure {
    overflow-x: auto;
  }
  figcaption {
    column-gap: 1.25rem;
  }
  .plot {
    position: relative;
    height: 13rem;
  }
  td {
    padding-block: 0.3rem;
  }
</style>
