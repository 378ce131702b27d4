<script lang="ts">
  import { untrack } from 'svelte'
  import type { GateState, GrantView, Review } from '../../../shared/model/gate'
  import type { ProjectState } from '../../../shared/model/project'
  import type { Run } from '../../../shared/model/run'
  import { count, shortHash } from '../../core/format'
  import Markdown from '../../markdown/Markdown.svelte'
  import Approval from './Approval.svelte'
  import Changes from './Changes.svelte'
  import Commands from './Commands.svelte'
  import Device from './Device.svelte'
  import Grant from './Grant.svelte'
  import NoDevices from './NoDevices.svelte'
  import Report from './Report.svelte'
  import Trips from './Trips.svelte'
  import { Terms } from './terms.svelte'

  interface Props {
    review: Review
    project: ProjectState
    gate: GateState
    run: Run | null
    outdated: boolean
    onrefresh: () => void
  }
  let { review, project, gate, run, outdated, onrefresh }: Props = $props()

  const terms = untrack(() => new Terms(review, project.procedures.validation))
  const commands = $derived([
    ...new Set(Object.values(project.procedures).flatMap((each) => each?.steps.flatMap((step) => step.commands) ?? [])),
  ])
  const TABS = ['Devices', 'Changes', 'Report'] as const
  let tab = $state<(typeof TABS)[number]>(
    untrack(() =>
      review.previous && review.changes.length
        ? 'Changes'
        : review.devices.length || commands.length || !project.report
          ? 'Devices'
          : 'Report',
    ),
  )
  const grantId = $derived(gate.grant?.id)
  let amending = $derived.by(() => (void grantId, false))
  const live = $derived(gate.grant?.status === 'live' ? gate.grant : null)

  function amend(grant: GrantView): void {
    terms.adopt(grant, review)
    amending = true
  }
</script>

<div class="row">
  <h1>Review</h1>
  <div class="tabs" role="group" aria-label="What to review">
    {#each TABS as each (each)}
      <button aria-pressed={tab === each} onclick={() => (tab = each)}>
        {each}{each === 'Changes' ? ` (${review.changes.length})` : ''}
      </button>
    {/each}
  </div>
  <span class="grow"></span>
  <span class="muted" title={review.candidate}>
    Candidate <code>{shortHash(review.candidate)}</code>, {count(review.files, 'file')}
  </span>
</div>

<div class="columns">
  <div class="stack loose">
    {#if tab === 'Changes'}
      <Changes {review} />
    {:else if tab === 'Report'}
      <Report {project} />
    {:else}
      {#if review.trips.length}<Trips {review} />{/if}
      {#each review.devices as device (device.name)}
        <Device {device} granted={live?.limits[device.name]} />
      {:else}
        <NoDevices {commands} onadded={onrefresh} />
      {/each}
      {#if review.devices.length}
        {const { leases, sections } = $derived(live && !amending ? live : terms)}
        <Commands procedures={project.procedures} {leases} {sections} />
      {/if}
      <section class="card stack" aria-label="Shutdown that is pinned">
        <h2>Shutdown</h2>
        {#if review.shutdown.length}
          <p class="small muted">The approval pins these steps. They can be walked even after it has lapsed.</p>
          <ol class="shutdown">
            {#each review.shutdown as text, at (at)}
              <li><Markdown {text} file={project.procedures.shutdown?.steps[at]?.source.file ?? ''} /></li>
            {/each}
          </ol>
        {:else}
          <p>No shutdown procedure was found. Point at one under Procedure before you approve.</p>
        {/if}
      </section>
    {/if}
  </div>
  <div class="stack loose side">
    {#if live && !amending}
      <Grant grant={live} {project} {run} reloading={review.previous !== live.candidate} onamend={() => amend(live)} />
    {:else}
      <Approval {review} {terms} {project} last={gate.grant} {outdated} {onrefresh} />
      {#if amending}<button onclick={() => (amending = false)}>Keep the present approval</button>{/if}
    {/if}
    <p class="small muted">Benchgate is no safety interlock. Keep a way to cut power by hand within reach.</p>
  </div>
</div>

<style>
  h1 {
    margin-right: 0.75rem;
  }
  .shutdown :global(div.markdown) {
    overflow: visible;
  }
  .shutdown li + li {
    margin-top: 0.5rem;
  }
  @media (min-width: 1101px) {
    .side {
      position: sticky;
      top: 1rem;
      max-height: calc(100vh - var(--strip) - 2rem);
      overflow-y: auto;
    }
  }
  @media (max-width: 1100px) {
    .side {
      order: -1;
    }
  }
</style>
