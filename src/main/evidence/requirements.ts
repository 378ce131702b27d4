// Gathers what the gate needs to judge the requirements.
import type { Step } from '../../shared/model/procedure'
import type { JudgedRequirement, Witness } from '../../shared/model/project'
import type { Run } from '../../shared/model/run'
import type { Requirement } from '../../shared/model/workspace'
import { judgeRequirement, measured, type Question, type Trials, trialsOf } from '../gate/requirement'
import { type Bearing, evidenceOf, type RunResult, type StepResult, together } from '../gate/results'
import type { EventOf } from '../ledger/events'
import type { LedgerState } from '../ledger/state'
import type { Journalled } from '../procedure/journal'
import { writtenReadings } from '../procedure/named-readings'
import { allSteps } from '../procedure/run-state'
import { sha256 } from '../system/files'
import { idsIn, isWithin } from '../workspace/ids'
import { resultsOf, shortfallOf } from './step-results'

/** Rewrapping a criterion does not change it. */
export function criterionHash({ criterion, definition }: Requirement): string {
  return sha256(`${criterion}\0${definition}`.replace(/\s+/g, ' '))
}

/** The ids that each step's commands have named on one candidate, by the step's key. Only a run tells. */
type Reported = Map<string, Set<string>>

function reportedIn({ real, simulated }: Trials): Reported {
  const found: Reported = new Map()
  for (const { key, reported } of [...real, ...simulated].flatMap(({ steps }) => steps)) {
    if (reported) found.set(key, new Set([...(found.get(key) ?? []), ...reported]))
  }
  return found
}

/** A step bears on the ids that its words and headings name. An id that only a reading names bears on that reading. */
function bearingOf(step: Step, { id, tests }: Requirement, linked: boolean, said: Reported): Bearing | null {
  const isOwn = (named: string): boolean => [id, ...tests].some((own) => isWithin(named, own))
  const reported = [...(said.get(step.key) ?? [])].filter(isOwn)
  if (!linked && !step.ids.some(isOwn) && reported.length === 0) return null
  const readings = writtenReadings(step)
  const named = readings.map(({ part }) => part)
  const isGeneral = (each: string): boolean => !named.includes(each) || idsIn(step.prose, isOwn).includes(each)
  const general = linked || step.ids.some((each) => isOwn(each) && isGeneral(each))
  const parts = [...new Set([...(general ? [''] : []), ...named.filter(isOwn), ...reported])]
  const own = readings.filter(({ part }) => parts.includes(part))
  const by = together([...own.map((reading) => reading.by), reported.length ? 'measured' : null])
  return { key: step.key, parts, reported, by: step.blocks.length ? by : 'stated' }
}

function questionOf(requirement: Requirement, steps: Step[], state: LedgerState, reported: Reported): Question {
  const { id, status } = requirement
  const links = state.links.get(id)
  return {
    id,
    stated: status,
    criterion: criterionHash(requirement),
    bearings: steps.flatMap((step) => bearingOf(step, requirement, links?.has(step.key) ?? false, reported) ?? []),
    last: state.requirements.get(id),
  }
}

/**
 * The runs in the ledger's order, with those that began and have no record, as after a crash or on a full disk.
 * Of one whose journal is at hand, what fell short counts. Of any other, no step is known to have passed.
 */
export function runsOf(state: LedgerState, underWay: string[] = [], journalled: Run[] = []): RunResult[] {
  const runs: RunResult[] = [...state.runs]
  for (const { run: id, procedure, at, tests, after } of [...state.unfinished.values()].reverse()) {
    if (!tests || underWay.includes(id)) continue
    const known = journalled.find((run) => run.id === id)
    const steps = known
      ? resultsOf(known).filter(({ verdict }) => verdict !== 'PASS')
      : tests.steps.map((key): StepResult => ({ key, verdict: 'INCONCLUSIVE', checked: false }))
    const verdict = steps.some((step) => step.verdict === 'FAIL') ? 'FAIL' : 'INCONCLUSIVE'
    const { candidate, serial, lot, variant, place } = tests
    runs.splice(after, 0, {
      run: {
        id,
        procedure,
        startedAt: at,
        verdict,
        simulated: false,
        serial,
        lot,
        variant,
        place,
        candidate,
        evidence: [],
      },
      ending: 'crash',
      steps,
      criteria: {},
      detail: `${(known && shortfallOf(known)) ?? ''} Its record was not written.`.trim(),
    } as RunResult)
  }
  return runs
}

export function judgeRequirements(
  requirements: Requirement[],
  steps: Step[],
  state: LedgerState,
  runs: RunResult[],
  candidate: string | null,
  setAside: (run: string) => boolean = (run) => state.setAside.has(run),
): JudgedRequirement[] {
  const trials = trialsOf(runs, candidate, setAside)
  const reported = reportedIn(trials)
  return requirements.map((requirement) => {
    const question = questionOf(requirement, steps, state, reported)
    const keys = question.bearings.map(({ key }) => key)
    return {
      ...requirement,
      ...judgeRequirement(question, trials),
      stated: requirement.status,
      steps: keys,
      linkedSteps: keys.filter((key) => state.links.get(requirement.id)?.has(key)),
    }
  })
}

/** The status that the runs now give each requirement that a real run has just tried. */
export function statusesAfter(
  { run, criteria, bearing }: Pick<Journalled, 'run' | 'criteria' | 'bearing'>,
  state: LedgerState,
  requirements: Requirement[],
  others: Step[],
): (EventOf<'requirement'> & { by: Witness | null })[] {
  const { candidate } = run
  const tried = run.simulated ? [] : resultsOf(run).map(({ key }) => key)
  const trials = trialsOf(runsOf(state), candidate, (id) => state.setAside.has(id))
  const steps = [...allSteps(run).map(({ step }) => step), ...others]
  const reported = reportedIn(trials)
  return requirements.flatMap((requirement) => {
    const { id, status: stated } = requirement
    const now = questionOf(requirement, steps, state, reported)
    const named = now.bearings.filter((each) => each.reported?.length).map(({ key }) => key)
    const [criterion, keys] = [criteria[id], [...new Set([...(bearing[id] ?? []), ...named])]]
    if (!criterion || !keys.some((key) => tried.includes(key))) return []
    // The run keeps the criterion and the steps that it began with, whatever has been edited since.
    const bearings = keys.map((key) => now.bearings.find((each) => each.key === key) ?? { key, parts: [], by: null })
    const { verdict, words } = measured({ ...now, criterion, bearings }, trials)
    if (verdict === null || (verdict === 'INCONCLUSIVE' && (stated === 'FAIL' || stated === 'BLOCKED'))) return []
    const status = verdict === 'INCONCLUSIVE' ? 'UNTESTED' : verdict
    const [evidence, by] = [evidenceOf(words), status === 'UNTESTED' ? null : together(words.map((word) => word.by))]
    return { type: 'requirement', requirement: id, status, candidate, criterion, evidence, carried: null, by }
  })
}
