<script lang="ts">
  import { untrack } from 'svelte'
  import type { GateState, Review } from '../../../shared/model/gate'
  import type { ProjectState } from '../../../shared/model/project'
  import type { Run } from '../../../shared/model/run'
  import { count } from '../../../shared/words'
  import { shortHash } from '../../core/format'
  import StepOutline from '../../run/StepOutline.svelte'
  import Tabs from '../../ui/Tabs.svelte'
  import Weakened from '../../ui/Weakened.svelte'
  import Rulings from '../procedure/Rulings.svelte'
  import ApprovalForm from './ApprovalForm.svelte'
  import Changes from './Changes.svelte'
  import Commands from './Commands.svelte'
  import Device from './Device.svelte'
  import Foreseen from './Foreseen.svelte'
  import LastApproval from './LastApproval.svelte'
  import NoDevices from './NoDevices.svelte'
  import Report from './Report.svelte'
  import Trips from './Trips.svelte'
  import Variants from './Variants.svelte'
  import { termsFor, termsOf } from './terms.svelte'

  interface Props {
    review: Review
    project: ProjectState
    gate: GateState
    run: Run | null
    /** The approval that stood when the review was read. */
    approvalId: string | undefined
    outdated: boolean
    onrefresh: () => void
  }
  let { review, project, gate, run, approvalId, outdated, onrefresh }: Props = $props()

  const terms = untrack(() => termsFor(`${project.root} ${approvalId}`, review))
  const commands = $derived([
    ...new Set(Object.values(review.procedures).flatMap((each) => each?.steps.flatMap((step) => step.commands) ?? [])),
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
  const amending = $derived(terms.amending && approvalId === gate.grant?.id)
  const live = $derived(gate.grant?.status === 'live' ? gate.grant : null)
</script>

<div class="row">
  <h1>Review</h1>
  <Tabs
    label="What to review"
    options={TABS}
    value={tab}
    textOf={(each) => (each === 'Changes' ? `Changes (${review.changes.length})` : each)}
    onpick={(each) => (tab = each)}
  />
  <span class="grow"></span>
  <span class="muted" title={review.candidate}>
    Candidate <code>{shortHash(review.candidate)}</code>, {count(review.files, 'file')}
  </span>
</div>

<div class="columns">
  <div class="stack loose">
    <Weakened weakened={review.weakened} />
    <Rulings unclear rulings={review.unclear} ondecided={onrefresh} />
    {#if tab === 'Changes'}
      <Changes {review} />
    {:else if tab === 'Report'}
      <Report {project} />
    {:else}
      {#if review.trips.length}<Trips {review} />{/if}
      {#if review.variants.names.length}<Variants variants={review.variants} />{/if}
      {#each review.devices as device (device.name)}
        <Device {device} approved={live?.limits[device.name]} />
      {:else}
        <NoDevices {commands} onadded={onrefresh} />
      {/each}
      {#if review.devices.length}
        {const { gated, leases, sections } = $derived(live && !amending ? live : terms)}
        <Commands procedures={review.procedures} {gated} {leases} {sections} />
      {/if}
      <section class="card stack" aria-label="Shutdown that is pinned">
        <h2>Shutdown</h2>
        {#if review.procedures.shutdown}
          <p class="small muted">The approval pins these steps. They can be walked even after it has lapsed.</p>
          <StepOutline actions steps={review.procedures.shutdown.steps} label="Steps of the shutdown" />
        {:else}
          <p>No shutdown procedure was found. Point at one under Procedure before you approve.</p>
        {/if}
      </section>
      {#if review.procedures.rollback}
        <section class="card stack" aria-label="Rollback that is pinned">
          <h2>Rollback</h2>
          <StepOutline actions steps={review.procedures.rollback.steps} label="Steps of the rollback" />
        </section>
      {/if}
    {/if}
  </div>
  <div class="stack loose side">
    {#if live && !amending}
      <LastApproval
        approval={live}
        {project}
        {run}
        reloading={approvalId !== live.id}
        onamend={() => terms.adopt(live, review)}
      />
      <Foreseen terms={termsOf(live, review)} />
    {:else}
      <ApprovalForm {review} {terms} {project} last={gate.grant} {outdated} {onrefresh} />
      {#if amending && live}<button onclick={() => (terms.amending = false)}>Keep the present approval</button>{/if}
    {/if}
    <p class="small muted">Benchgate is no safety interlock. Keep a way to cut power by hand within reach.</p>
  </div>
</div>

<style>
  h1 {
    margin-right: 0.75rem;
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
