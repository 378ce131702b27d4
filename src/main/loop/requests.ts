// What the loop waits for. Each wait has a reason for the screen, and a request for STATE.md with the exact action.
import { alarmOf } from '../../shared/model/bench'
import { APPROVAL_STATUS_NAMES, type ApprovalStatus } from '../../shared/model/gate'
import { short } from '../ledger/rows'
import type { HumanRequest } from '../workspace/edit'
import type { LoopEnding } from './ending'
import { openOnBench } from './gap'
import type { ProjectSnapshot } from './host'

const APPROVE = '`benchgate approve --operator NAME --agents --gated --standing`'
const RENEW = '`benchgate approve --operator NAME --renew`'
const RUN = 'in the Procedure view, or with `benchgate run`'
const THEN_SIGN_OFF = 'The validation runs on the bench, and you sign the result off.'

const waitFor = (reason: string, request: HumanRequest): LoopEnding => ({ outcome: 'awaiting_review', reason, request })

/** An ending that begins with the bad news of the bench, if there is any. */
export function withAlarm(ending: LoopEnding, { bench }: ProjectSnapshot): LoopEnding {
  const alarm = alarmOf(bench)
  return alarm && !ending.reason.startsWith(alarm) ? { ...ending, reason: `${alarm} ${ending.reason}` } : ending
}

/** `known` is how far the candidate has been checked, and `asked` is the agent's own request. */
export function forReview({ gate }: ProjectSnapshot, known: string = '', asked: string | null = null): LoopEnding {
  const isChange = gate.grant?.status === 'changed'
  const action = isChange
    ? `Look at the change in the Review view, and renew the approval there or with ${RENEW}.`
    : `Review it, and approve it in the Review view or with ${APPROVE}.`
  const ready = isChange ? 'The candidate has changed since it was approved.' : 'The candidate is ready.'
  return waitFor(`${asked ? `The agent asks for approval: "${asked}"` : ready} ${action}`, {
    known: `Candidate ${short(gate.candidate ?? '')} waits for review. ${known} ${asked ? `The agent asks: "${asked}"` : ''}`,
    blocker:
      gate.grant?.status === 'live'
        ? 'The approval that stands does not allow what the agent needs.'
        : 'No device may be touched until you approve this candidate.',
    action,
    result: 'Your approval, or steering that says what to change.',
    next: THEN_SIGN_OFF,
  })
}

export const FOR_SAFETY = waitFor('The work goes on once the bench is known to be safe.', {
  known: 'An output may still be on.',
  blocker: 'No agent may use a bench that is not known to be safe.',
  action: 'Switch off what is named above, and then run `benchgate reconcile`, or confirm it in the console.',
  result: 'What you found.',
  next: 'The agent looks for the cause.',
})

export function forSignOff({ project }: ProjectSnapshot): LoopEnding {
  const action = 'Sign the project off in Overview, or with `benchgate signoff --operator NAME`.'
  const open = project.signOff.findings.filter(({ setAside }) => !setAside).length
  const request = {
    known: `Every requirement is PASS.${open ? ` Failed or unfinished runs to give a reason for: ${open}.` : ''}`,
    blocker: 'Only an operator signs off.',
    action: `Read outputs/REPORT.md. ${action}`,
    result: 'Your sign-off, or steering that says what is missing.',
    next: 'The project is VALIDATED.',
  }
  return { ...waitFor(`Every requirement is PASS. ${action}`, request), signOffDue: true }
}

const describeOpen = ({ project }: ProjectSnapshot): string =>
  openOnBench(project)
    .map(({ id, status }) => `${id} is ${status === 'PASS' ? 'only claimed' : status}`)
    .join(', ')

function forValidation(snapshot: ProjectSnapshot, blocker: string, action: string): LoopEnding {
  const known = `${describeOpen(snapshot) || 'A code check fails'}.`
  const result = 'Nothing: Benchgate records it.'
  return waitFor(`${blocker} ${action}`, { known, blocker, action, result, next: THEN_SIGN_OFF })
}

export const forRenewal = (snapshot: ProjectSnapshot, status: ApprovalStatus): LoopEnding =>
  forValidation(
    snapshot,
    `The approval is ${APPROVAL_STATUS_NAMES[status].toLowerCase()}.`,
    `Approve the candidate again, in Review or with ${RENEW}.`,
  )

export const forAgents = (snapshot: ProjectSnapshot): LoopEnding =>
  forValidation(
    snapshot,
    'The approval does not allow agents.',
    `Run the validation yourself, ${RUN}, or approve again and allow agents.`,
  )

/** The agent has done what it can at the bench, as when the steps that remain are manual ones. */
export const leftToOperator = (snapshot: ProjectSnapshot): LoopEnding =>
  forValidation(
    snapshot,
    `The agent can take it no further: ${describeOpen(snapshot)}.`,
    `Run the validation yourself, ${RUN}, or steer.`,
  )

/** The approval would let an agent go on, and no loop is running. */
export const forStart = (snapshot: ProjectSnapshot): LoopEnding =>
  forValidation(
    snapshot,
    'The loop is not running.',
    `Start it in the Loop view or with \`benchgate loop --wait\`, or run the validation yourself, ${RUN}.`,
  )
