<!-- Trips with what they have read: now, or over a run that has ended. -->
<script lang="ts">
  import { unitBeside } from '../../shared/limit'
  import { describeTripPace, type TripView } from '../../shared/model/bench'
  import { ageOf } from '../core/ambient.svelte'
  import { amountBeside } from '../series/lanes'
  import Tag from '../ui/Tag.svelte'

  let { trips, ended = false }: { trips: TripView[]; ended?: boolean } = $props()

  function readOf({ limit, latest, min, max, status }: TripView): string {
    const figure = (value: number): string => amountBeside(value, limit.unit, limit)[0]
    const unit = unitBeside(limit, limit.unit)
    if (ended || status === 'fired') {
      if (min === null || max === null) return 'no reading'
      return `${min === max ? figure(min) : `${figure(min)} to ${figure(max)}`} ${unit}`
    }
    if (status === 'idle') return ''
    return latest ? `${figure(latest.value)} ${unit}, ${ageOf(latest.at)} ago` : 'no reading yet'
  }
</script>

<section class="card stack tight" aria-label="Trips">
  <h2 class="eyebrow">Trips</h2>
  {#each trips as trip, at (at)}
    <div role="group" aria-label="Trip on {trip.watch}" title={describeTripPace(trip)}>
      <div class="row">
        <strong class="grow">{trip.watch}</strong>
        {#if trip.fired}
          <Tag tone="bad">TRIPPED</Tag>
        {:else if ended}
          <Tag>{trip.readings ? 'held' : 'not read'}</Tag>
        {:else}
          <Tag>{trip.status === 'watching' ? 'watching' : 'watched when armed'}</Tag>
        {/if}
      </div>
      <p class="row small apart"><span class="muted">{trip.limit.text}</span><span>{readOf(trip)}</span></p>
    </div>
  {/each}
</section>
