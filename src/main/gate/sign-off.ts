// May this be signed?
import type { BenchError } from '../../shared/errors'
import type { BenchState } from '../../shared/model/bench'
import type { Finding, SignOffState } from '../../shared/model/project'
import type { Problem } from '../../shared/model/workspace'
import { type FindingFacts, findingsOf } from './findings'
import { refusal } from './approval'
import { isTroubled } from './safety'

export interface SignOffFacts extends FindingFacts {
  /** Why the workspace or its ledger cannot be read, and why the bench is busy. */
  failure: string | undefined
  busy: string | undefined
  /** What is wrong with the files that state the requirements, so that one may have gone unread. */
  unread: Problem[]
  /** The project's own code checks that failed when they were last run. */
  failingCodeChecks: string[]
  bench: BenchState
  crashed: boolean
  /** Whether the loop confirmed this candidate of a project that has no hardware. */
  confirmedAsSoftware: boolean
}

const isText = (each: unknown): each is string => typeof each === 'string'

/** The one place that says what stands before a sign-off, and whether VALIDATED holds. */
export function judgeSignOff(facts: SignOffFacts, findings: Finding[] = findingsOf(facts)): SignOffState {
  const { requirements, candidate, failure, busy, unread, failingCodeChecks, bench, crashed, last } = facts
  const claimed = requirements.filter(({ basis }) => basis === 'claimed').map(({ id }) => id)
  const open = requirements.filter(({ status, passesOnOtherUnits }) => status !== 'PASS' && !passesOnOtherUnits)
  const wanting = [
    ...failingCodeChecks.map((name) => `The code check "${name}" fails.`),
    ...unread.map(({ file, line, message }) => `${file}:${line}: ${message}`),
    requirements.length === 0 && 'The workspace states no requirements.',
    ...open.map(({ id, status, basis }) => `${id} is ${status}${basis === 'stale' ? ', as its PASS is stale' : ''}.`),
    ...requirements.map(
      ({ id, passesOnlyOnFailedUnits }) =>
        passesOnlyOnFailedUnits && `${id} has passed only on a unit that failed elsewhere.`,
    ),
  ].filter(isText)
  const unsafe = (crashed || isTroubled(bench)) && 'The bench is not known to be safe.'
  const isEarned =
    wanting.length === 0 &&
    requirements.every(({ status }) => status === 'PASS') &&
    findings.every(({ setAside }) => setAside)
  const stands = isEarned && last?.candidate === candidate && claimed.every((id) => last.accepted.includes(id))
  return {
    obstacles: [failure, ...wanting, busy, unsafe].filter(isText),
    failingGates: failingCodeChecks,
    claimed,
    findings,
    signed: stands ? { operator: last.operator, at: last.at } : null,
    validated: stands || (isEarned && facts.confirmedAsSoftware),
  }
}

/** Why an operator who accepts these claims, and sets these findings aside, may not sign. */
export function signOffRefusal(state: SignOffState, accepted: string[], setAside: string[]): BenchError | null {
  if (state.obstacles.length) return refusal(state.obstacles.join(' '), 'Settle that, then sign off.')
  const unaccepted = state.claimed.filter((id) => !accepted.includes(id))
  if (unaccepted.length)
    return refusal(`No run backs the PASS of ${unaccepted.join(', ')}.`, 'Accept it, or run its steps.')
  const open = state.findings.filter((finding) => !finding.setAside && !setAside.includes(finding.id))
  if (open.length === 0) return null
  return refusal(open.map(({ text }) => text).join(' '), 'Give a reason to set each aside, or do not sign off.')
}
