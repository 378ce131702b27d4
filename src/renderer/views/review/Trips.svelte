<script lang="ts">
  import { describeTripPace } from '../../../shared/model/bench'
  import type { Review } from '../../../shared/model/gate'
  import Notice from '../../ui/Notice.svelte'

  let { review }: { review: Review } = $props()
</script>

<section class="card stack" aria-label="Trips">
  <h2>Trips</h2>
  <p class="small muted">Each is watched while anything is armed. Outside its limit, it runs the safe lists.</p>
  <table class="small">
    <thead><tr><th>Reading</th><th>Must be</th><th>Watched</th></tr></thead>
    <tbody>
      {#each review.trips as trip, at (at)}
        <tr>
          <th scope="row">{trip.watch}</th>
          <td class="nowrap">{trip.limit.text}</td>
          <td>{describeTripPace(trip)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#each review.unwatched as caution, at (at)}<Notice tone="warn">{caution}</Notice>{/each}
</section>
