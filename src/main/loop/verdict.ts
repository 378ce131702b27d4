import { isTroubled } from '../../shared/model/bench'
import type { Phase } from '../../shared/model/workspace'
import type { LoopEnding } from './ending'
import { openOnBench } from './gap'
import type { ProjectSnapshot } from './host'
import { isDeveloping, phaseOf } from './phases'
import { FOR_SAFETY, forAgents, forRenewal, forReview, forSignOff, withAlarm } from './requests'

export interface Verdict {
  /** Null lets the work go on. */
  ending: LoopEnding | null
  /** The phase to write to STATE.md, if the one that it states is wrong. */
  phase?: Phase
}

const VALIDATED: LoopEnding = {
  outcome: 'validated',
  reason: 'The project is VALIDATED. To take it further, add a requirement to PROJECT.md, or steer.',
}
const REOPEN: Verdict = { ending: null, phase: 'SOFTWARE_DEVELOPMENT' }

/** Whether the work is at the bench, under an approval that no change has ended. */
export const isAtBench = (snapshot: ProjectSnapshot): boolean =>
  phaseOf(snapshot) === 'HARDWARE_VALIDATION' && snapshot.gate.grant?.status !== 'changed'

/** Whether the candidate has had no validation on the bench. */
export const isUntried = ({ project, gate }: ProjectSnapshot): boolean =>
  !project.runs.some((run) => run.procedure === 'validation' && !run.simulated && run.candidate === gate.candidate)

function judge(snapshot: ProjectSnapshot, hardware: boolean, confirmed: string | null, directed: boolean): Verdict {
  const { project, gate, bench } = snapshot
  const { grant: approval } = gate
  const phase = phaseOf(snapshot)
  const steered = directed || project.pendingInputs.length > 0
  if (phase === null || phase === 'NOT_STARTED') return REOPEN
  if (isDeveloping(phase)) return { ending: null }
  if (!hardware) {
    const holds =
      phase === 'VALIDATED' && project.phaseHolds && !steered && confirmed !== null && confirmed === gate.candidate
    return holds ? { ending: VALIDATED } : REOPEN
  }

  const live = approval?.status === 'live'
  if (steered) return live ? { ending: null, phase: 'HARDWARE_VALIDATION' } : REOPEN
  if (phase === 'VALIDATED' && project.signOff.signed)
    return { ending: { outcome: 'validated', reason: 'The operator has signed it off.' } }
  const review: Verdict = { ending: forReview(snapshot), phase: 'AWAITING_HUMAN_REVIEW' }
  if (!approval || (phase === 'AWAITING_HUMAN_REVIEW' && !live)) return review

  const settled = (ending: LoopEnding | null): Verdict => ({ ending, phase: 'HARDWARE_VALIDATION' })
  const open = openOnBench(project)
  if (isTroubled(bench.state)) return settled(FOR_SAFETY)
  // The code has changed since the approval, and has yet to be finished and confirmed for the next review.
  if (approval.status === 'changed') return confirmed === gate.candidate ? review : REOPEN
  if (project.signOff.failingGates.length) return settled(null)
  if (open.length === 0) return settled(forSignOff(snapshot))
  if (open.some(({ status }) => status === 'FAIL')) return settled(null)
  if (!live) return settled(forRenewal(snapshot, approval.status))
  return settled(approval.agents ? null : forAgents(snapshot))
}

/**
 * Whether the loop may go on. It asks the ledger and not the Markdown, so no edit and no restart gets past the review.
 * `confirmed` is the candidate whose completion was last confirmed. `directed`: a person has set new work, as steering does.
 */
export function loopVerdict(
  snapshot: ProjectSnapshot,
  hardware: boolean,
  confirmed: string | null,
  directed = false,
): Verdict {
  const { ending, phase } = judge(snapshot, hardware, confirmed, directed)
  return { ending: ending && withAlarm(ending, snapshot), phase }
}
