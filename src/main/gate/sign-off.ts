// May this be signed?
import type { BenchState } from '../../shared/model/bench'
import type { JudgedRequirement, SignOffState } from '../../shared/model/project'
import { isTroubled } from './safety'

export interface SignOffFacts {
  requirements: JudgedRequirement[]
  candidate: string | null
  /** Why the workspace or its ledger cannot be read, and why the bench is busy. */
  failure: string | undefined
  busy: string | undefined
  bench: BenchState
  crashed: boolean
  last: { operator: string; candidate: string; at: string } | null
}

export function judgeSignOff(facts: SignOffFacts): SignOffState {
  const { requirements, candidate, failure, busy, bench, crashed, last } = facts
  const open = requirements.filter(({ status }) => status !== 'PASS')
  const obstacles = [
    failure,
    requirements.length === 0 && 'The workspace states no requirements.',
    ...open.map(({ id, status, basis }) => `${id} is ${status}${basis === 'stale' ? ', as its PASS is stale' : ''}.`),
    busy,
    (crashed || isTroubled(bench)) && 'The bench is not known to be safe.',
  ]
  return {
    obstacles: obstacles.filter((obstacle) => typeof obstacle === 'string'),
    claimed: requirements.filter(({ basis }) => basis === 'claimed').map(({ id }) => id),
    signed: last && last.candidate === candidate && open.length === 0 ? { operator: last.operator, at: last.at } : null,
  }
}
