// May this begin?
import type { BenchError } from '../../shared/errors'
import type { BenchState } from '../../shared/model/bench'
import {
  allowsGated,
  type Fingerprint,
  type Approval,
  type ApprovalRecord,
  NO_APPROVAL,
  notLive,
  Refusal,
  statusOf,
} from './approval'
import { atPlace } from './places'
import { PURPOSES } from './purposes'
import { isTroubled } from './safety'
import { Token } from './token'

export type Permit = Token

export interface Application {
  purpose: 'run' | 'hand' | 'lease' | 'rollback' | 'shutdown' | 'rehearsal'
  /** The workspace as it is now. Null when it cannot be read. */
  candidate: Fingerprint | null
  /** Set when it is an agent that asks. */
  agent?: { inWorktree: boolean; stoppedApproval: string | null }
  /** The labgrid place that has been acquired for it. */
  place?: string | null
  /** Set for a shutdown or rollback that no approval has pinned, and that sends nothing. */
  manual?: boolean
  /** The operator has confirmed an ending under an approval that is not live. */
  confirmLapsed?: boolean
  /** The operator has confirmed a start on a bench that is not known to be safe. */
  confirmUnsafe?: boolean
}

export interface Circumstances {
  record: ApprovalRecord | null
  ledgerFailure: BenchError | null
  bench: BenchState
  /** An owner died with the bench armed, and nobody has reconciled since. */
  crashed: boolean
  nowMs: number
}

const NOT_SAFE = 'The bench is not known to be safe.'

export function crashRefusal(crashed: boolean): BenchError | null {
  const next =
    'Look at the bench and record what you find, in the console or with `benchgate reconcile`. Stop runs the safe lists.'
  return crashed ? new Refusal('unsafe', 'Benchgate last ended with the bench armed.', next) : null
}

function agentRefusal(
  agent: NonNullable<Application['agent']>,
  approval: Approval,
  bench: BenchState,
): BenchError | null {
  if (!approval.agents) return new Refusal('no agents', 'The approval does not allow agents.', '')
  if (agent.stoppedApproval === approval.id) {
    return new Refusal(
      'stopped',
      'The operator pressed Stop. An agent now needs a new approval, or a new start of the loop.',
      '',
    )
  }
  return isTroubled(bench) ? new Refusal('unsafe', NOT_SAFE, '') : null
}

/** Work by hand is how an operator deals with a bench that is not safe, so only that is not asked about. */
function workRefusal(
  { purpose, confirmUnsafe }: Application,
  approval: Approval,
  bench: BenchState,
): BenchError | null {
  if (approval.confined && purpose !== 'run') {
    const next = `To ${purpose === 'hand' ? 'drive devices by hand' : 'lease devices'}, approve all its sections.`
    return new Refusal('section', 'The approval covers only some sections of the procedure.', next)
  }
  if (purpose === 'hand' || !isTroubled(bench) || confirmUnsafe) return null
  const next =
    'Press Stop, or switch off what `benchgate status` names and say so (`benchgate reconcile`). An operator can confirm a start in the console or on a terminal.'
  return new Refusal('unsafe', NOT_SAFE, next)
}

/** The permit for some work on the bench, or why there is none. */
export function admit(application: Application, circumstances: Circumstances): Permit | BenchError {
  const { purpose, candidate, agent, manual, confirmLapsed = false } = application
  const { record, ledgerFailure, bench, crashed, nowMs } = circumstances
  const unapproved = { approval: NO_APPROVAL, status: 'none', confirmed: false } as const
  if (purpose === 'rehearsal') return new Token({ ...unapproved, purpose })

  const status = record ? statusOf(record, candidate, nowMs) : 'none'
  const isEnding = purpose === 'shutdown' || purpose === 'rollback'
  const unfit = crashRefusal(crashed) ?? (purpose === 'shutdown' ? null : ledgerFailure)
  if (unfit) return unfit
  if (agent?.inWorktree) return new Refusal('worktree', 'A worktree is not the approved candidate.', '')
  if (manual && isEnding && !agent && status !== 'live') return new Token({ ...unapproved, purpose: 'shutdown' })
  if (!record) return notLive('none')
  if (status !== 'live') {
    if (agent || !isEnding) return notLive(status)
    if (purpose === 'rollback' && !confirmLapsed) {
      return notLive(status, 'Confirm, in the console or on a terminal, to roll back as it was approved.')
    }
  }

  // An approval pins the steps of an ending, but not the code that they would run. A standing one binds any code.
  const gated = status === 'live' && record.approval.gated === true
  const placed = atPlace(record.approval, application.place)
  const approval = candidate?.hash === placed.candidate ? placed : { ...placed, leases: false, gated }
  const refused =
    (agent && agentRefusal(agent, approval, bench)) ?? (isEnding ? null : workRefusal(application, approval, bench))
  if (refused) return refused
  const confirmed = confirmLapsed && status !== 'live'
  return new Token({ purpose: agent && !isEnding ? 'agent' : purpose, approval, status, confirmed })
}

/** The permit for the shutdown or the finish lists that follow some work. They have no more rights than it had. */
export function permitEnding(work: Permit, purpose: 'shutdown' | 'finish'): Permit {
  return new Token({ ...Token.termsOf(work), purpose })
}

/** The permit for what a gated command sends during some work. Without the right to one, it sends nothing. */
export function permitGated(work: Permit): Permit {
  const terms = Token.termsOf(work)
  const { live, confirmed } = PURPOSES[terms.purpose]
  const status = allowsGated(terms.approval) && live === 'approval' ? terms.status : 'none'
  const isConfirmed = terms.confirmed && confirmed === 'approval' && allowsGated(terms.approval)
  return new Token({ ...terms, purpose: 'gated', status, confirmed: isConfirmed })
}

/** The permit of an ending, once the operator has confirmed what it would send. */
export function confirmEnding(ending: Permit): Permit {
  return new Token({ ...Token.termsOf(ending), confirmed: true })
}

/** The permit for what was approved to go on whatever becomes of the approval: its safe lists, trips and closes. */
export function permitProtection(approval: Approval, purpose: 'safe' | 'trip' | 'close'): Permit {
  return new Token({ purpose, approval, status: 'none', confirmed: false })
}

/** Why a run of these steps, which take at least so long, is outside an approval. */
export function courseRefusal(
  approval: Approval,
  steps: Approval['shutdown'],
  leastMs: number,
  nowMs: number,
): BenchError | null {
  const { confined, expiresAt } = approval
  const outside = confined && steps.find(({ key }) => !confined.steps.includes(key))
  if (outside) {
    const next = `Run only ${confined.sections.join(', ')}, or approve this section too.`
    return new Refusal('section', 'The approval does not cover this step.', next, outside.source)
  }
  if (expiresAt === null || nowMs + leastMs < Date.parse(expiresAt)) return null
  const message = `This run takes at least ${Math.ceil(leastMs / 1000)} s, and would outlast the approval.`
  return new Refusal('too long', message, 'Approve again for longer.')
}
