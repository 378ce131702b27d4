import type { Procedures, Step } from '../../shared/model/procedure'
import type { JudgedRequirement } from '../../shared/model/project'
import type { Verdict } from '../../shared/model/run'
import type { Requirement } from '../../shared/model/workspace'
import type { EventOf, StepResult } from '../ledger/events'
import type { LedgerState } from '../ledger/state'
import { sha256 } from '../system/files'

/** Rewrapping a criterion does not change it. */
export function criterionHash({ criterion, definition }: Requirement): string {
  return sha256(`${criterion}\0${definition}`.replace(/\s+/g, ' '))
}

export interface Conclusion {
  /** Null while some of its steps have not been tried. */
  verdict: Verdict | null
  evidence: string[]
}

export interface Question {
  requirement: string
  criterion: string
  candidate: string
  simulated: boolean
  /** The keys of the steps that bear on it. */
  steps: string[]
}

/** What the runs so far show of a requirement. Its steps may have been passed in several runs on one unit. */
export function conclude(runs: EventOf<'run-end'>[], question: Question): Conclusion {
  const { requirement, criterion, candidate, simulated, steps } = question
  const relevant = runs.filter(
    ({ run, criteria, steps: results }) =>
      run.candidate === candidate &&
      run.simulated === simulated &&
      criteria[requirement] === criterion &&
      results.some(({ key }) => steps.includes(key)),
  )
  const unit = relevant.findLast(({ run }) => run.serial !== null)?.run.serial ?? null
  const latest = new Map<string, StepResult & { evidence: string[] }>()
  for (const { run, steps: results } of relevant.filter((each) => [null, unit].includes(each.run.serial))) {
    for (const result of results) {
      const hidesFailure = result.verdict === 'INCONCLUSIVE' && latest.get(result.key)?.verdict === 'FAIL'
      if (steps.includes(result.key) && !hidesFailure) latest.set(result.key, { ...result, evidence: run.evidence })
    }
  }
  const results = [...latest.values()]
  const having = (verdict: Verdict): Conclusion | null => {
    const found = results.filter((result) => result.verdict === verdict)
    return found.length ? { verdict, evidence: [...new Set(found.flatMap(({ evidence }) => evidence))].sort() } : null
  }
  const complete = steps.every((key) => latest.has(key)) && results.some(({ checked }) => checked)
  return (
    having('FAIL') ?? having('INCONCLUSIVE') ?? (complete ? having('PASS') : null) ?? { verdict: null, evidence: [] }
  )
}

type Standing = Pick<JudgedRequirement, 'status' | 'basis' | 'note'>

/** The ledger can take a PASS away from the Markdown, but never gives it one. */
function standing(
  requirement: Requirement,
  last: EventOf<'requirement'> | undefined,
  candidate: string | null,
): Standing {
  const { status } = requirement
  const sameCriterion = last?.criterion === criterionHash(requirement)
  const current = sameCriterion && last.candidate === candidate
  const evidence = last?.evidence.join(', ')
  if (last?.status === 'PASS' && (status === 'UNTESTED' || (status === 'PASS' && !current))) {
    const why = current
      ? 'STATE.md does not say so'
      : `the ${sameCriterion ? 'candidate' : 'criterion'} has changed since`
    return { status: 'UNTESTED', basis: 'stale', note: `It passed in ${evidence}, but ${why}.` }
  }
  if (status !== 'PASS') return { status, basis: current && last.status === status ? 'verified' : 'stated', note: null }
  if (!current) return { status, basis: 'claimed', note: 'No run in this ledger backs it.' }
  if (last.status !== 'PASS') {
    return { status: last.status, basis: 'verified', note: `STATE.md says PASS, but ${evidence} does not.` }
  }
  const { carried } = last
  return carried
    ? { status, basis: 'carried', note: `Carried forward from ${evidence} by ${carried.operator}: ${carried.reason}` }
    : { status, basis: 'verified', note: null }
}

export function judgeRequirements(
  requirements: Requirement[],
  procedures: Procedures,
  state: LedgerState,
  candidate: string | null,
): JudgedRequirement[] {
  const steps = Object.values(procedures).flatMap((procedure) => procedure?.steps ?? [])
  return requirements.map((requirement) => {
    const { id, tests } = requirement
    const isLinked = ({ key }: Step): boolean => state.links.get(id)?.has(key) ?? false
    const bears = (step: Step): boolean =>
      isLinked(step) || step.ids.some((each) => each === id || tests.includes(each))
    const keys = steps.filter(bears).map(({ key }) => key)
    const question = { requirement: id, criterion: criterionHash(requirement), candidate: candidate ?? '', steps: keys }
    const simulation = conclude(state.runs, { ...question, simulated: true })
    return {
      ...requirement,
      stated: requirement.status,
      ...standing(requirement, state.requirements.get(id), candidate),
      passedInSimulation: simulation.verdict === 'PASS' ? (simulation.evidence.at(-1) ?? null) : null,
      steps: keys,
      linkedSteps: steps.filter(isLinked).map(({ key }) => key),
    }
  })
}
