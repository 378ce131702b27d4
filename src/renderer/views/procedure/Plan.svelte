<!-- A procedure before it is run. -->
<script lang="ts">
  import type { BenchView } from '../../../shared/model/bench'
  import { PROCEDURE_KINDS, type ProcedureKind } from '../../../shared/model/procedure'
  import type { ProjectState } from '../../../shared/model/project'
  import type { Run } from '../../../shared/model/run'
  import { capitalise } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import AsApproved from '../../run/AsApproved.svelte'
  import StepCard from '../../run/StepCard.svelte'
  import { numbered } from '../../run/steps'
  import SourceLink from '../../source/SourceLink.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Tabs from '../../ui/Tabs.svelte'
  import Faults from './Faults.svelte'
  import RequirementLinks from './RequirementLinks.svelte'
  import Rulings from './Rulings.svelte'
  import SectionChooser from './SectionChooser.svelte'
  import Starter from './Starter.svelte'
  import StepList from './StepList.svelte'

  interface Props {
    kind: ProcedureKind
    project: ProjectState
    bench: BenchView
    run: Run | null
  }
  let { kind, project, bench, run }: Props = $props()

  let picked = $state(0)
  let choosing = $state(false)
  const procedure = $derived(kind === 'validation' ? project.procedures.validation : project.endings[kind])
  const rulings = $derived(project.rulings.filter((each) => each.kind === kind))
  const task = new Task()
  const steps = $derived(
    numbered(
      (procedure?.steps ?? []).map((step) => ({
        step,
        section: procedure?.sections.find(({ id }) => id === step.section)?.title ?? '',
        requirements: project.requirements.filter((one) => one.steps.includes(step.key)).map(({ id }) => id),
        attempts: [],
      })),
      'Step',
    ),
  )
  const shown = $derived(Math.min(picked, steps.length - 1))
  const focus = $derived(steps[shown])
  const passage = $derived(project.procedures[kind]?.steps.find(({ key }) => key === focus?.item.step.key)?.passage)
  /** The first section in each file. */
  const origins = $derived(
    procedure?.sections.filter(
      ({ source }, at, all) => all.findIndex((one) => one.source.file === source.file) === at,
    ) ?? [],
  )
</script>

<div class="row">
  <h1>Procedure</h1>
  <Tabs
    label="Which procedure"
    options={PROCEDURE_KINDS}
    value={kind}
    textOf={capitalise}
    onpick={(each) => (nav.procedure = each)}
  />
  <span class="grow"></span>
  {#if procedure}
    <span class="small muted">{procedure.chosen ? 'Pointed at' : 'Found at'}</span>
    {#each origins as { id, source } (id)}<SourceLink {source} />{/each}
    <button onclick={() => (choosing = true)}>Use other sections</button>
  {/if}
  {#if run}<button onclick={() => (nav.dismissedRun = null)}>Last result</button>{/if}
</div>

{#if procedure && focus}
  <div class="panes">
    <div class="stack">
      <StepList {steps} {shown} onshow={(at) => (picked = at)} />
      <Faults faults={bench.faults} />
    </div>
    <div class="stack loose scroll">
      {#if kind !== 'validation'}<AsApproved {kind} />{/if}
      <Starter {procedure} />
      <Rulings unclear rulings={rulings.filter(({ unclear }) => unclear)} />
      <StepCard focus item={focus.item} label={focus.label}>
        {#each focus.item.step.blocks as { yaml }, at (at)}<pre>{yaml.trimEnd()}</pre>{/each}
        {#if kind === 'validation'}<RequirementLinks
            step={focus.item.step.key}
            requirements={project.requirements}
          />{/if}
        {#if passage}
          <p class="small">
            <button
              class="link"
              onclick={() => task.run(() => app.call('procedure.decide', { passages: [passage], isStep: false }))}
            >
              This is not a step
            </button>
          </p>
        {/if}
        <FailureNotice failure={task.failure} />
      </StepCard>
      <Rulings rulings={rulings.filter(({ unclear, isStep }) => !unclear && !isStep)} />
    </div>
  </div>
{:else}
  <section class="card stack">
    <h2>No {kind} procedure was found</h2>
    <p>
      Benchgate looks in <code>{project.report ?? 'outputs/REPORT.md'}</code> and the files that it links to. Write the
      steps there under a heading such as "{capitalise(kind)}", or point at the sections that hold them.
    </p>
    <div><button class="primary" onclick={() => (choosing = true)}>Point at sections</button></div>
  </section>
  <div class="scroll"><Rulings {rulings} /></div>
{/if}

{#if choosing}<SectionChooser
    {kind}
    procedure={project.procedures[kind]}
    sections={project.sections}
    onclose={() => (choosing = false)}
  />{/if}

<style>
  h1 {
    margin-right: 0.75rem;
  }
</style>
