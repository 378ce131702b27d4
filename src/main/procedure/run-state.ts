import { isTroubled } from '../../shared/model/bench'
import type { CaptureRef } from '../../shared/model/capture'
import {
  type Attempt,
  type Ending,
  isNotApplicable,
  type Measurement,
  type Progress,
  type Prompt,
  type Run,
  type StepRun,
  type Sweep,
  type Verdict,
  type Word,
  wordForAttempt,
} from '../../shared/model/run'
import { addMeasurement } from './series'

/** All that can happen to a run. Its journal is these events, so a run can be rebuilt after a crash. */
export type RunEvent =
  | { type: 'attempt'; step: number; at: string }
  | { type: 'activity'; text: string | null }
  | { type: 'progress'; progress: Progress }
  | { type: 'pause'; pause: NonNullable<Run['pause']> | null }
  | { type: 'prompt'; prompt: Prompt | null }
  | { type: 'log'; text: string }
  | { type: 'note'; text: string }
  | { type: 'artifact'; path: string }
  | ({ type: 'lease' } & Attempt['leases'][number])
  | { type: 'simulated' }
  | { type: 'unit'; serial: string | null; unearned?: string }
  | { type: 'capture'; capture: CaptureRef }
  | { type: 'sweep'; sweep: Sweep }
  | { type: 'measurement'; measurement: Measurement }
  | { type: 'bears'; requirement: string }
  | { type: 'outcome'; outcome: NonNullable<Attempt['outcome']>; reason: string | null }
  | { type: 'ending'; ending: Ending }

/** Whether an event comes of a command's results, which are evidence even when they arrive after the ending. */
export function isReported(event: RunEvent): boolean {
  if (event.type === 'measurement') return event.measurement.reported !== undefined
  return event.type === 'bears' || (event.type === 'sweep' && event.sweep.reported === true)
}

const BY_OUTCOME = {
  ran: 'PASS',
  confirmed: 'PASS',
  failed: 'FAIL',
  skipped: 'INCONCLUSIVE',
  'not-applicable': 'INCONCLUSIVE',
  unattended: 'INCONCLUSIVE',
  interrupted: 'INCONCLUSIVE',
} as const

export function worst(verdicts: Verdict[]): Verdict {
  return verdicts.includes('FAIL') ? 'FAIL' : verdicts.includes('INCONCLUSIVE') ? 'INCONCLUSIVE' : 'PASS'
}

export const allSteps = (run: Run): StepRun[] => [...run.steps, ...run.shutdown]

export function currentAttempt(run: Run): Attempt | undefined {
  return run.current === null
    ? undefined
    : (run.steps[run.current] ?? run.shutdown[run.current - run.steps.length])?.attempts.at(-1)
}

/** A skipped or interrupted retry does not wipe out the failure before it. */
export function stepVerdict({ attempts }: StepRun): Verdict {
  const last = attempts.at(-1)?.verdict ?? 'INCONCLUSIVE'
  return last === 'INCONCLUSIVE' && attempts.some(({ verdict }) => verdict === 'FAIL') ? 'FAIL' : last
}

/** A step's verdict, or the word for one that only recorded readings or did not apply. */
export function wordForStep(step: StepRun): Word {
  const [verdict, last] = [stepVerdict(step), step.attempts.at(-1)]
  if (isNotApplicable(step)) return 'not applicable'
  return verdict === 'PASS' && last ? wordForAttempt(last) : verdict
}

/** Whether a step measured or confirmed anything, rather than only setting and waiting. */
export function isChecked(step: StepRun): boolean {
  const last = step.attempts.at(-1)
  return last !== undefined && !isNotApplicable(step) && (last.outcome === 'confirmed' || last.measurements.length > 0)
}

/** Whether a step was tried at all. */
export function wasPerformed(step: StepRun): boolean {
  return (
    !isNotApplicable(step) &&
    step.attempts.some(
      ({ outcome, measurements }) => measurements.length > 0 || (outcome !== 'unattended' && outcome !== 'skipped'),
    )
  )
}

/** The worst of the steps that apply. Of the shutdown, only what was performed counts: the safe lists stand in for the rest. */
export function runVerdict(run: Run): Verdict {
  if (run.unearned) return 'INCONCLUSIVE'
  const counted = [...run.steps.filter((step) => !isNotApplicable(step)), ...run.shutdown.filter(wasPerformed)]
  const complete = run.ending?.cause === 'completed' && (run.procedure !== 'validation' || run.steps.some(isChecked))
  // A shutdown is there to leave the bench safe, whatever its steps saw.
  const leftUnsafe = run.procedure === 'shutdown' && !run.rehearsal && isTroubled(run.bench)
  return worst([...counted.map(stepVerdict), complete && !leftUnsafe ? 'PASS' : 'INCONCLUSIVE'])
}

/** Adds to a sentence the point of a sweep or a repeat that the run is at. */
export function atPoint(text: string, { progress }: Run): string {
  const place = progress?.point ? ` It was at ${progress.point}.` : ''
  return text.endsWith(place) ? text : text + place
}

function conclude(attempt: Attempt, outcome: NonNullable<Attempt['outcome']>, reason: string | null): void {
  attempt.outcome = outcome
  attempt.verdict = worst([BY_OUTCOME[outcome], ...attempt.measurements.map(({ verdict }) => verdict)])
  attempt.reason = reason
}

/** Moves a run on by one event, in place: a long sweep must not copy its readings at each point. */
export function advance(run: Run, event: RunEvent): void {
  const attempt = currentAttempt(run)
  switch (event.type) {
    case 'attempt': {
      const lists = { notes: [], log: [], measurements: [], sweeps: [], leases: [], captures: [], artifacts: [] }
      run.current = event.step
      allSteps(run)[event.step]?.attempts.push({
        startedAt: event.at,
        verdict: null,
        outcome: null,
        reason: null,
        ...lists,
      })
      break
    }
    case 'activity':
      run.activity = event.text
      break
    case 'progress':
      run.progress = event.progress
      break
    case 'pause':
      run.pause = event.pause
      break
    case 'prompt':
      run.prompt = event.prompt
      break
    case 'log':
      attempt?.log.push(event.text)
      break
    case 'note':
      attempt?.notes.push(event.text)
      break
    case 'artifact':
      if (!attempt?.artifacts.includes(event.path)) attempt?.artifacts.push(event.path)
      break
    case 'lease':
      attempt?.leases.push({
        command: event.command,
        confined: event.confined,
        ...(event.gated && { gated: true }),
        ...(event.readNothing && { readNothing: true }),
      })
      break
    case 'simulated':
      run.simulated = true
      break
    case 'unit':
      run.serial = event.serial
      run.unearned ??= event.unearned
      break
    case 'capture':
      if (attempt) {
        const known = attempt.captures.findIndex(({ source }) => source === event.capture.source)
        attempt.captures[known < 0 ? attempt.captures.length : known] = event.capture
      }
      break
    case 'sweep':
      attempt?.sweeps.push(event.sweep)
      break
    case 'measurement':
      if (!attempt) break
      addMeasurement(attempt, event.measurement)
      // A command that was cut short may report after its step's end.
      if (attempt.verdict) attempt.verdict = worst([attempt.verdict, event.measurement.verdict])
      break
    case 'bears': {
      const step = allSteps(run)[run.current ?? -1]
      if (step && !step.requirements.includes(event.requirement)) step.requirements.push(event.requirement)
      break
    }
    case 'outcome':
      if (attempt) conclude(attempt, event.outcome, event.reason)
      run.activity = null
      run.progress = null
      break
    case 'ending':
      if (attempt && attempt.outcome === null) conclude(attempt, 'interrupted', atPoint(event.ending.detail, run))
      Object.assign(run, {
        status: 'ending',
        ending: event.ending,
        prompt: null,
        activity: null,
        progress: null,
        pause: null,
      })
  }
}
