// Asks the gate for the statuses and the sign-off, with the workspace as it stands. Every view, command and export uses these.
import { isDeepStrictEqual } from 'node:util'
import type { Finding, JudgedRequirement, Resumable, SignOffState } from '../../../shared/model/project'
import type { Problem } from '../../../shared/model/workspace'
import { judgeRequirements, runsOf } from '../../evidence/requirements'
import { findingsOf } from '../../gate/findings'
import type { RunResult } from '../../gate/results'
import { judgeSignOff } from '../../gate/sign-off'
import { planChosen } from '../../procedure/course'
import { variantRefusal } from '../../gate/unit'
import { variantsOf } from '../../procedure/variants'
import type { Core } from '../core/core'
import { stepsOf } from '../core/project'

const underWayIn = ({ journals }: Core): string[] => [...journals.underWay].map(({ run }) => run.id)

export const runsIn = (core: Core): RunResult[] =>
  runsOf(
    core.ledger.state,
    underWayIn(core),
    core.journals.interrupted.map(({ run }) => run),
  )

/** Each view asks again, and nearly always finds the runs as they were. */
const judged = new WeakMap<Core, { from: unknown[]; requirements: JudgedRequirement[] }>()

export function requirementsOf(core: Core): JudgedRequirement[] {
  const { state } = core.ledger
  const { workspace, procedures, candidate } = core.project
  const [stated, steps, hash] = [workspace.reading.requirements, stepsOf(procedures), candidate?.hash ?? null]
  const unfinished = [...state.unfinished.keys()].filter((id) => !underWayIn(core).includes(id))
  const from = [stated, steps, hash, state.revision, unfinished]
  const isSettled = core.journals.interrupted.length === 0
  const last = isSettled ? judged.get(core) : undefined
  if (last && isDeepStrictEqual(last.from, from)) return last.requirements
  const requirements = judgeRequirements(stated, steps, state, runsIn(core), hash)
  if (isSettled) judged.set(core, { from, requirements })
  return requirements
}

/** The requirements as a sign-off would leave them, with every failed unit set aside. */
export function requirementsIfSigned(core: Core): JudgedRequirement[] {
  const { procedures, candidate } = core.project
  const restated = requirementsOf(core).map((each) => ({
    ...each,
    status: each.passesOnOtherUnits ? 'PASS' : each.stated,
  }))
  return judgeRequirements(
    restated,
    stepsOf(procedures),
    core.ledger.state,
    runsIn(core),
    candidate?.hash ?? null,
    () => true,
  )
}

const mayHideRequirement = ({ file, severity, rule }: Problem): boolean =>
  /^(STATE|PROJECT)\.md$/i.test(file) && (severity === 'error' ? rule !== 'ambiguous-phase' : rule === 'unclosed')

const AGENT_AT_WORK =
  'An agent is at work, and may still change what you would sign. Let its iteration end, or stop the loop.'

/** While the requirements are the very same, so is all that the ledger has to say. */
const found = new WeakMap<JudgedRequirement[], { from: unknown[]; findings: Finding[] }>()

export function signOffOf(core: Core, requirements: JudgedRequirement[]): SignOffState {
  const { project, ledger, bench, loop } = core
  const candidate = project.candidate?.hash ?? null
  const isAgentAtWork = loop.active?.run.iterations.some(({ status }) => status === 'running')
  const facts = {
    requirements,
    candidate,
    runs: runsIn(core),
    setAside: ledger.state.setAside,
    last: ledger.state.signOff,
    steps: project.procedures.validation?.steps.map(({ key }) => key) ?? [],
    variants: variantsOf(project.procedures.validation?.steps ?? []).names,
    failure: (ledger.failure ?? project.failure)?.message,
    busy: bench.obstacle()?.message ?? (isAgentAtWork ? AGENT_AT_WORK : undefined),
    unread: project.workspace.reading.unread.filter(mayHideRequirement),
    failingCodeChecks: loop.store.failingCodeChecks,
    bench: bench.state,
    crashed: bench.outputs.crashed,
    confirmedAsSoftware: loop.vouchesFor(candidate),
  }
  const from = [candidate, facts.steps, facts.variants, ledger.state.revision]
  const known = found.get(requirements)
  const findings = known && isDeepStrictEqual(known.from, from) ? known.findings : findingsOf(facts)
  found.set(requirements, { from, findings })
  return judgeSignOff(facts, findings)
}

export function resumableOf({ ledger, project }: Core): Resumable | null {
  const last = ledger.state.runs.findLast(
    ({ run, station }) =>
      run.procedure === 'validation' && !station && (!run.simulated || run.candidate === project.candidate?.hash),
  )
  if (!last || last.ending === 'completed') return null
  const steps = project.procedures.validation?.steps ?? []
  const passed = last.steps.filter(({ verdict }) => verdict === 'PASS').map(({ key }) => key)
  const stopped = last.steps.find(({ verdict }) => verdict !== 'PASS')?.key
  const after = steps[steps.findLastIndex(({ key }) => passed.includes(key)) + 1]
  const step = steps.find(({ key }) => key === stopped) ?? after
  if (!step || step === steps[0] || !project.setup || !project.procedures.validation || project.failure) return null
  const { id, serial, lot, variant } = last.run
  if (variantRefusal(variantsOf(steps).names, variant)) return null
  const { unearned } = planChosen(project.procedures.validation, project.setup.devices, { from: step.key, variant })
  return unearned === null ? { run: id, serial, lot, variant, step: step.key } : null
}
