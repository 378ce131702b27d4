import type { WorkspaceState } from '../../../shared/api'
import { isTroubled } from '../../../shared/model/bench'
import { APPROVAL_STATUS_NAMES } from '../../../shared/model/gate'
import { isLooping, type LoopRun } from '../../../shared/model/loop'
import { count } from '../../../shared/words'
import { foreignInFlight } from '../../run/in-flight'
import { loopNews } from './loop-news'

export interface Next {
  title: string
  detail: string
  /** Where its button leads. */
  action?: { label: string; to: 'review' | 'loop' | 'run' | 'procedure' | 'evidence' | 'places' }
  panel?: 'sign-off' | 'simulated' | 'obstacles' | 'code-checks' | 'resume'
}

const TO_LOOP = { label: 'Go to the loop', to: 'loop' } as const
const TO_REVIEW = { label: 'Review the candidate', to: 'review' } as const

const LOOP_STANDINGS: Partial<Record<LoopRun['status'], Next>> = {
  paused: { title: 'The loop is paused', detail: 'Nothing is spent until you resume it.' },
  prompting: { title: 'The loop is at its prompt', detail: 'It waits for your next command.' },
  limited: { title: 'The loop is rate-limited', detail: 'It goes on by itself when the limit lifts.' },
}

function trouble({ project, bench, gate, run, places }: WorkspaceState): Next | null {
  if (bench.interruption) {
    return {
      title: 'Check the bench',
      detail: `${bench.state === 'UNKNOWN' ? 'Its state is not known' : 'Benchgate ended while it was armed'}. Press Reconcile, above, and record what you find.`,
    }
  }
  if (isTroubled(bench.state)) {
    return { title: 'Make the bench safe', detail: 'Switch off what is named above, then say that you have.' }
  }
  if (run && run.status !== 'ended') {
    const title = run.prompt ? 'A step is waiting for you' : 'A run is under way'
    return {
      title,
      detail: `The ${run.procedure} procedure is being walked.`,
      action: { label: 'Go to the run', to: 'run' },
    }
  }
  if (places && !places.ended) {
    const detail = `The validation is running on ${count(places.runs.length, 'place')}.`
    return { title: 'Runs are under way', detail, action: { label: 'Go to the places', to: 'places' } }
  }
  if (foreignInFlight(project, run)) {
    return {
      title: 'Settle the action left in flight',
      detail: 'Check whether it took effect, then press Reconcile, above. Do not repeat it blindly.',
    }
  }
  if (gate.failure) {
    return {
      title: 'Fix the fault shown above',
      detail: 'Nothing can be approved until then. Benchgate reads each file as you save it.',
    }
  }
  return null
}

function looping({ project, loop: { run, request } }: WorkspaceState): Next | null {
  const phase = project.phase?.value
  if (run && isLooping(run) && run.status !== 'waiting') {
    const atWork = { title: 'The loop is at work', detail: 'You are notified when it needs you.' }
    return { ...(LOOP_STANDINGS[run.status] ?? atWork), action: TO_LOOP }
  }
  if (run?.status === 'waiting' && request?.kind === 'approval') {
    const detail = 'The loop goes on once you approve, or steer it another way.'
    return { title: 'Review and approve the candidate', detail, action: TO_REVIEW }
  }
  if (run && phase === 'BLOCKED')
    return { title: 'The loop needs you', detail: 'Do what is asked below, then start it again.', action: TO_LOOP }
  if (run?.outcome !== 'validated' || run.hardware || phase !== 'VALIDATED' || !project.phaseHolds) return null
  const detail = 'The loop found its code checks passing and its work complete. No hardware was involved.'
  return { title: 'Validated as software only', detail, action: { label: 'See the evidence', to: 'evidence' } }
}

function outcome({ project, bench }: WorkspaceState): Next | null {
  const { signOff, requirements, phase, phaseHolds } = project
  if (signOff.failingGates.length) {
    const detail = 'Nothing can be signed off until it passes. Fix it, or have the loop do that.'
    return {
      title: `Failing code checks: ${signOff.failingGates.join(', ')}`,
      detail,
      action: TO_LOOP,
      panel: 'code-checks',
    }
  }
  if (phase?.value === 'VALIDATED' && phaseHolds && signOff.signed) {
    const detail = `Every requirement is PASS, and ${signOff.signed.operator} has signed this candidate off.`
    return { title: 'Validated', detail, action: { label: 'See the evidence', to: 'evidence' } }
  }
  if (!signOff.obstacles.length) {
    const open = signOff.findings.filter(({ setAside }) => !setAside).length
    if (open) {
      const detail = `${count(open, 'finding')}, listed below. Signing off needs your reason to set ${open > 1 ? 'each' : 'it'} aside.`
      return { title: 'Not everything passed', detail, panel: 'sign-off' }
    }
    const detail =
      'Every requirement is PASS. Signing off writes VALIDATED into STATE.md, and the result into the report.'
    return { title: 'Sign off this candidate', detail, panel: 'sign-off' }
  }
  const open = requirements.filter(({ status, steps }) => status !== 'PASS' && steps.length)
  const lastPassed =
    project.runs.find(({ procedure }) => procedure === 'validation')?.verdict === 'PASS' && !signOff.findings.length
  if (bench.simulated && lastPassed && open.length && open.every(({ passedInSimulation }) => passedInSimulation)) {
    const detail = 'A simulation never turns a requirement PASS. This remains for a real bench:'
    return { title: 'Passed in simulation', detail, panel: 'simulated' }
  }
  return null
}

function approvalDue(state: WorkspaceState): Next | null {
  const { project, gate, loop } = state
  const { grant: approval } = gate
  if (approval?.status === 'live') return null
  const action = TO_REVIEW
  const developing = project.phase?.value === 'NOT_STARTED' || project.phase?.value === 'SOFTWARE_DEVELOPMENT'
  const halted = developing && loopNews(state)?.next
  if (halted) return { ...halted, action: TO_LOOP }
  if (approval?.status === 'changed') {
    return {
      title: 'Review what has changed',
      detail: 'The workspace is no longer the candidate that was approved.',
      action,
    }
  }
  if (approval) {
    return {
      title: 'Approve the candidate again',
      detail: `The last approval is ${APPROVAL_STATUS_NAMES[approval.status].toLowerCase()}.`,
      action,
    }
  }
  if (developing && loop.run?.status !== 'waiting' && loop.request?.kind !== 'approval') {
    const detail =
      'The project has not asked for a review. The loop has an agent work on it until there is a candidate.'
    return { title: 'Nothing needs the bench yet', detail, action: TO_LOOP }
  }
  return {
    title: 'Review and approve the candidate',
    detail: 'Benchgate contacts no device until you have approved it on this computer.',
    action,
  }
}

function validation({ project, gate }: WorkspaceState): Next {
  const procedure = project.procedures.validation
  const action = { label: 'Open the procedure', to: 'procedure' } as const
  if (!procedure) return { title: 'Point at the validation procedure', detail: 'Benchgate did not find one.', action }
  // A rehearsal never stands in for a run on the bench.
  const own = project.runs.filter((run) => run.procedure === 'validation' && run.candidate === gate.candidate)
  const last = own.find(({ simulated }) => !simulated) ?? own[0]
  if (project.resumable && last?.verdict !== 'FAIL') {
    const detail = 'The last one ended before its last step. Its readings are under Evidence.'
    return { title: 'Resume the validation, or start it again', detail, action, panel: 'resume' }
  }
  if (last && last.verdict !== 'PASS') {
    const detail = `The last one ended ${last.verdict ?? 'unfinished'}. Its readings are under Evidence.`
    return { title: 'Find the cause, then validate again', detail, action }
  }
  if (last && !last.simulated) {
    return {
      title: 'Close what stands before sign-off',
      detail: 'The last run passed, but:',
      action,
      panel: 'obstacles',
    }
  }
  const detail = `The candidate is approved. The procedure has ${count(procedure.steps.length, 'step')}, and ends with the shutdown.`
  return { title: 'Run the validation', detail, action }
}

/** The one thing that the operator should do now. */
export function nextThing(state: WorkspaceState): Next {
  return trouble(state) ?? looping(state) ?? outcome(state) ?? approvalDue(state) ?? validation(state)
}
