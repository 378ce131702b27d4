<!-- labgrid's places: who has each, and one validation on several of them. -->
<script lang="ts">
  import Play from '@lucide/svelte/icons/play'
  import { untrack } from 'svelte'
  import type { WorkspaceState } from '../../../shared/api'
  import type { Failure } from '../../../shared/errors'
  import { describeChoice, type PlaceListing } from '../../../shared/model/places'
  import { count } from '../../../shared/words'
  import { nav } from '../../core/navigation.svelte'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import { startRun } from '../../run/start'
  import { unsafeStart } from '../../shell/unsafe-start.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import VariantField from '../procedure/VariantField.svelte'
  import { form } from './form.svelte'
  import PlaceList from './PlaceList.svelte'
  import PlaceRuns from './PlaceRuns.svelte'

  const LOOK_MS = 2000

  let { project, gate, places }: WorkspaceState = $props()

  const [looking, starting] = [new Task(), new Task()]
  let listing = $state.raw<PlaceListing | null>(null)
  let failure = $state.raw<Failure | null>(null)
  const picked = $derived(listing?.places.filter(({ name, chosen }) => chosen && form.picked.includes(name)) ?? [])

  async function look(): Promise<void> {
    await looking.run(async () => (listing = await app.call('places.list', {})))
    if (looking.busy) return
    // An old list would say that a place is free.
    failure = looking.failure
    if (failure) listing = null
  }

  /** A place changes hands as its run begins or ends. */
  const stages = $derived(places?.runs.map(({ status }) => status).join())

  $effect(() => {
    void stages
    void untrack(look)
    const timer = setInterval(look, LOOK_MS)
    return () => clearInterval(timer)
  })

  async function start(): Promise<void> {
    const wanted = picked.map(({ name }) => ({ name, serial: form.serials[name]?.trim() || undefined }))
    const variant = project.variants.includes(form.variant) ? form.variant : undefined
    const common = { lot: form.lot.trim() || undefined, variant }
    // The next boards have other numbers.
    function begun(): void {
      form.serials = { ...form.serials, ...Object.fromEntries(wanted.map(({ name }) => [name, ''])) }
    }
    const [only, second] = wanted
    if (only && !second)
      return startRun({ procedure: 'validation', place: only.name, serial: only.serial, ...common }, begun)
    await operator.sign((name) =>
      unsafeStart.guard((confirmUnsafe) =>
        app.call('places.run', { places: wanted, operator: name, confirmUnsafe, ...common }).then(begun),
      ),
    )
  }
</script>

<div class="view">
  <div>
    <h1>Places</h1>
    {#if project.labgrid}
      <p class="muted">
        This project uses {describeChoice(project.labgrid)}, from labgrid's coordinator at {project.labgrid
          .coordinator}.
      </p>
    {/if}
  </div>
  {#if places}<PlaceRuns runs={places} />{/if}
  <FailureNotice {failure} />
  {#if listing}
    {#each listing.misfits as { message, next }, at (at)}<Notice tone="warn" title={message}>{next}</Notice>{/each}
    <section class="card stack" aria-label="Places">
      <PlaceList places={listing.places} readsSerial={project.readsSerial} disabled={app.busy} />
      <div class="row end">
        <label class="field">
          <span>Lot</span>
          <input class="large" maxlength="200" spellcheck="false" placeholder="A new one" bind:value={form.lot} />
        </label>
        <VariantField variants={project.variants} bind:value={form.variant} />
        <button
          class="primary large"
          disabled={picked.length === 0 || app.busy || starting.busy}
          onclick={() => starting.run(start)}
        >
          <Play size={17} />Validate on {count(picked.length, 'place')}
        </button>
      </div>
      <FailureNotice failure={starting.failure} />
      {#if gate.grant?.status !== 'live'}
        <p class="small">
          No approval stands. <button class="link" onclick={() => nav.go('Review')}>Review and approve</button> once for all
          the places.
        </p>
      {:else}
        <p class="small muted">
          A place that somebody holds is waited for. On several places nobody is asked, so a manual step is not
          confirmed.
        </p>
      {/if}
    </section>
  {:else if !failure}
    <p class="muted" role="status">Asking the coordinator…</p>
  {/if}
</div>

<style>
  input {
    width: 11rem;
  }
</style>
