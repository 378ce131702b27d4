// What is this requirement's status?
import type { Judgement } from '../../shared/model/project'
import type { RequirementStatus } from '../../shared/model/workspace'
import { listSome } from '../../shared/words'
import { withoutAlike } from './alike'
import { type Bearing, conclude, type Conclusion, evidenceOf, excusedUnits, type RunResult, together } from './results'

const NAMED = 5

/** A status that was signed into the ledger after a run, or carried forward. */
export interface SignedStatus {
  status: RequirementStatus
  candidate: string
  criterion: string
  evidence: string[]
  carried: { operator: string; reason: string } | null
}

export interface Question {
  id: string
  /** As the Markdown gives it. */
  stated: RequirementStatus
  /** The hash of its criterion. */
  criterion: string
  bearings: Bearing[]
  last: SignedStatus | undefined
}

/** A candidate's runs, sorted out once for all its requirements. */
export interface Trials {
  candidate: string | null
  real: RunResult[]
  simulated: RunResult[]
  excused: Set<string | null>
  /** The units that would be excused if every failure were set aside. */
  excusable: Set<string | null>
}

export function trialsOf(runs: RunResult[], candidate: string | null, isSetAside: (run: string) => boolean): Trials {
  const own = runs.filter(({ run }) => run.candidate === candidate)
  const real = withoutAlike(own.filter(({ run }) => !run.simulated))
  return {
    candidate,
    real,
    simulated: withoutAlike(own.filter(({ run }) => run.simulated)),
    excused: excusedUnits(real, isSetAside),
    excusable: excusedUnits(real, () => true),
  }
}

/** A run that was never recorded has no criteria, and spoils a pass under any. */
const under = ({ id, criterion }: Question, runs: RunResult[]): RunResult[] =>
  runs.filter(({ run, criteria }) => criteria[id] === criterion || run.evidence.length === 0)

export const measured = (question: Question, { real, excused }: Trials): Conclusion =>
  conclude(under(question, real), question.bearings, excused)

type Status = Pick<Judgement, 'status' | 'basis' | 'by' | 'backing'> & { notes: (string | false | undefined)[] }

const cite = (evidence: string[]): string => listSome(evidence, NAMED) || 'a run that has no record yet'

function unitsNote({ verdict, passed, failed }: Conclusion): string | false {
  const count = passed + failed.length
  if (failed.length === 0) return count > 1 && `${count} units passed it.`
  return `Failed units${verdict === 'FAIL' ? '' : ', set aside'}: ${listSome(failed, NAMED)} (${failed.length} of ${count}).`
}

/** The runs can take a PASS away from the Markdown, but never give it one. */
function fromRuns({ stated }: Question, found: Conclusion): Status {
  const { verdict, words } = found
  const backing = evidenceOf(words)
  const stations = [...new Set(words.flatMap(({ of }) => of.station ?? []))]
  const left = words.filter(({ notApplicable }) => notApplicable).length
  const notes = [
    verdict === 'INCONCLUSIVE' && stated === 'UNTESTED' && `It was INCONCLUSIVE in ${cite(backing)}.`,
    unitsNote(found),
    left > 0 && `Steps that were not applicable: ${left}.`,
    stations.length > 0 && `Signed by another station, with the key ${stations.join(' and ')}.`,
  ]
  const by = verdict === 'INCONCLUSIVE' ? null : together(words.map((word) => word.by))
  const truth = verdict === 'FAIL' || verdict === 'PASS' ? verdict : 'UNTESTED'
  if (stated === truth) return { status: truth, basis: 'verified', by, backing, notes }
  if (stated === 'PASS' || (truth === 'FAIL' && stated === 'UNTESTED')) {
    const note = `STATE.md says ${stated}, but it ${truth === 'FAIL' ? 'failed' : 'was INCONCLUSIVE'} in ${cite(backing)}.`
    return { status: truth, basis: 'verified', by, backing, notes: [note, ...notes] }
  }
  if (truth === 'PASS' && stated === 'UNTESTED') {
    const note = `It passed in ${cite(backing)}, but STATE.md does not say so.`
    return { status: stated, basis: 'stale', by: null, backing, notes: [note] }
  }
  const note = `Its last result is ${verdict}, in ${cite(backing)}.`
  return { status: stated, basis: 'stated', by: null, backing, notes: [note] }
}

/** With no verdict from the runs on this candidate, what was last signed still counts for or against it. */
function fromSigned(
  { stated, criterion, last, bearings }: Question,
  found: Conclusion,
  candidate: string | null,
): Status {
  const unjudged = found.words.some(({ checked }) => checked)
    ? `Its readings in ${cite(evidenceOf(found.words))} were recorded, but none has a limit.`
    : found.words.length > 0 && `Its steps were not applicable in ${cite(evidenceOf(found.words))}.`
  const backing = last?.evidence ?? []
  const changed = last?.criterion !== criterion ? 'criterion' : last.candidate !== candidate ? 'candidate' : null
  if (last?.carried && !changed && stated === 'PASS') {
    const note = `Carried forward from ${cite(backing)} by ${last.carried.operator}: ${last.carried.reason}`
    return { status: stated, basis: 'carried', by: together(bearings.map(({ by }) => by)), backing, notes: [note] }
  }
  if (last?.status === 'PASS' && (stated === 'PASS' || stated === 'UNTESTED')) {
    const why = changed
      ? `the ${changed} has changed since`
      : last.carried
        ? 'STATE.md does not say so'
        : 'that run does not earn it'
    const notes = [`It passed in ${cite(backing)}, but ${why}.`, unjudged]
    return { status: 'UNTESTED', basis: 'stale', by: null, backing, notes }
  }
  if (last?.status === 'FAIL' && !changed && stated !== 'BLOCKED') {
    const note = stated !== 'FAIL' && `STATE.md says ${stated}, but it failed in ${cite(backing)}.`
    return { status: 'FAIL', basis: 'verified', by: null, backing, notes: [note] }
  }
  const earlier =
    last?.status === 'FAIL' &&
    `Its last measured result is FAIL, in ${cite(backing)}${changed ? `, before the ${changed} changed` : ''}.`
  if (stated !== 'PASS') return { status: stated, basis: 'stated', by: null, backing, notes: [earlier, unjudged] }
  return { status: stated, basis: 'claimed', by: null, backing, notes: ['No run backs it.', earlier, unjudged] }
}

/** The one place where a requirement gets its status. */
export function judgeRequirement(question: Question, trials: Trials): Judgement {
  const { bearings, last, stated } = question
  const found = measured(question, trials)
  const { notes, ...status } = found.verdict ? fromRuns(question, found) : fromSigned(question, found, trials.candidate)
  const simulation = conclude(under(question, trials.simulated), bearings, new Set())
  const withoutFailed =
    trials.excusable.size > trials.excused.size
      ? conclude(under(question, trials.real), bearings, trials.excusable)
      : null
  return {
    ...status,
    note: notes.filter(Boolean).join(' ') || null,
    lastFailed: found.verdict ? found.verdict === 'FAIL' : last?.status === 'FAIL',
    passesOnOtherUnits: found.verdict === 'FAIL' && stated !== 'BLOCKED' && withoutFailed?.verdict === 'PASS',
    passesOnlyOnFailedUnits: found.verdict === 'PASS' && withoutFailed !== null && withoutFailed.verdict !== 'PASS',
    passedInSimulation: simulation.verdict === 'PASS' ? (evidenceOf(simulation.words).at(-1) ?? null) : null,
  }
}
