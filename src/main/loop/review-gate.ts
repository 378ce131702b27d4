import type { Phase } from '../../shared/model/workspace'
import type { LoopEnding } from './ending'
import { openOnBench } from './gap'
import type { ProjectSnapshot } from './host'
import { isDeveloping, phaseOf } from './phases'

export interface Verdict {
  /** Null lets the work go on. */
  ending: LoopEnding | null
  /** The phase to write to STATE.md, if the one that it states is wrong. */
  phase?: Phase
}

const waitFor = (reason: string): LoopEnding => ({ outcome: 'awaiting_review', reason })
const REVIEW = waitFor('The candidate is ready. Review it, and approve it.')
const VALIDATED: LoopEnding = {
  outcome: 'validated',
  reason: 'The project is VALIDATED. To take it further, add a requirement to PROJECT.md, or steer.',
}
const REOPEN: Verdict = { ending: null, phase: 'SOFTWARE_DEVELOPMENT' }

/**
 * Whether the loop may go on. It asks the ledger and not the Markdown, so no edit and no restart gets past the review.
 * `confirmed` is the candidate whose completion was last confirmed. `directed`: a person has set new work, as steering does.
 */
export function atGate(
  snapshot: ProjectSnapshot,
  hardware: boolean,
  confirmed: string | null,
  directed = false,
): Verdict {
  const { project, gate, bench } = snapshot
  const { grant } = gate
  const phase = phaseOf(snapshot)
  const steered = directed || project.pendingInputs.length > 0
  if (phase === null || phase === 'NOT_STARTED') return REOPEN
  if (isDeveloping(phase)) return { ending: null }
  if (!hardware) {
    const holds =
      phase === 'VALIDATED' && project.phaseHolds && !steered && confirmed !== null && confirmed === gate.candidate
    return holds ? { ending: VALIDATED } : REOPEN
  }

  const live = grant?.status === 'live'
  if (steered) return live ? { ending: null, phase: 'HARDWARE_VALIDATION' } : REOPEN
  if (phase === 'VALIDATED' && project.signOff.signed)
    return { ending: { outcome: 'validated', reason: 'The operator has signed it off.' } }
  if (!grant) return { ending: REVIEW, phase: 'AWAITING_HUMAN_REVIEW' }
  if (phase === 'AWAITING_HUMAN_REVIEW' && !live) return { ending: REVIEW }

  const settled = (ending: LoopEnding | null): Verdict => ({ ending, phase: 'HARDWARE_VALIDATION' })
  const open = openOnBench(project)
  // The code has changed since the approval, and has yet to be finished and confirmed for the next review.
  if (grant.status === 'changed')
    return confirmed === gate.candidate ? { ending: REVIEW, phase: 'AWAITING_HUMAN_REVIEW' } : REOPEN
  if (bench.state === 'UNCONFIRMED')
    return settled(waitFor('The bench is not known to be safe. Look at it, and confirm.'))
  if (project.signOff.failingGates.length) return settled(null)
  if (open.length === 0) return settled(waitFor('Every requirement is PASS. Sign the project off.'))
  if (open.some(({ status }) => status === 'FAIL')) return settled(null)
  if (!live) return settled(waitFor(`The approval is ${grant.status}. Approve the candidate again.`))
  if (!grant.agents)
    return settled(
      waitFor('The approval does not allow agents. Run the validation yourself, or approve again and allow them.'),
    )
  return settled(null)
}

/** The agent has done what it can at the bench, as when the steps that remain are manual ones. */
export function leftToOperator({ project }: ProjectSnapshot): LoopEnding {
  const open = openOnBench(project).map(({ id, status }) => `${id} is ${status === 'PASS' ? 'only claimed' : status}`)
  return waitFor(`The agent can take it no further: ${open.join(', ')}. Run the validation yourself, or steer.`)
}
