import { calibrationFaults } from '../../../shared/model/calibration'
import {
  type Attempt,
  countIn,
  isJudged,
  isNotApplicable,
  judgedNothing,
  type Measurement,
  NOTHING_JUDGED,
  numberIn,
  type Run,
  type StepRun,
  wordForAttempt,
} from '../../../shared/model/run'
import { countOf, quantitiesOf } from '../../../shared/points'
import { progressOf } from '../../../shared/progress'
import { countTests, isTest, REPORTED, worstFirst } from '../../../shared/reported'
import { describeMeasurement } from '../../gate/reading'
import { allSteps, stepVerdict } from '../../procedure/run-state'
import { describeBench } from './context'
import { progressLines } from './run-progress'
import { indent, type Terminal } from './terminal'

/** The first line of progress comes after this long. Later ones come less often, up to the second figure. */
const PROGRESS_MS = { least: 2000, most: 60_000 }
const MAX_POINTS_TOLD = 20
const MAX_REPORTED_TOLD = 100

function measurementJson(measurement: Measurement): object {
  const { name, value, unit, verdict, marginal, limit, reason, raw, point } = measurement
  const { spread = null, requirement = null, reported = null, uncertainty = null, guardBand = null } = measurement
  return {
    name,
    value,
    unit,
    verdict,
    judged: isJudged(measurement),
    marginal,
    limit: limit?.text ?? null,
    uncertainty,
    guardBand,
    reason,
    raw,
    point: point?.at ?? null,
    spread,
    requirement,
    reported,
  }
}

function stepJson(stepRun: StepRun): object {
  const { step, requirements, attempts } = stepRun
  const last = attempts.at(-1)
  return {
    text: step.text,
    source: step.source,
    requirements,
    verdict: stepVerdict(stepRun),
    reached: last !== undefined,
    reason: last?.reason ?? null,
    attempts: attempts.length,
    notApplicable: isNotApplicable(stepRun),
    measurements: (last?.measurements ?? []).map(measurementJson),
    captures: last?.captures ?? [],
    leases: last?.leases ?? [],
    artifacts: attempts.flatMap(({ artifacts }) => artifacts),
  }
}

export function runJson(run: Run): object {
  const {
    id,
    procedure,
    verdict,
    bench,
    simulated,
    ending,
    candidate,
    serial,
    evidence,
    artifacts,
    devices,
    recordError,
  } = run
  const numbered = (wanted: boolean): object[] =>
    run.steps.flatMap((step, index) =>
      Boolean(step.setUp) === wanted ? { number: numberIn(run, index), ...stepJson(step) } : [],
    )
  return {
    id,
    procedure,
    verdict,
    bench,
    simulated,
    ending,
    candidate,
    serial,
    lot: run.lot ?? null,
    variant: run.variant ?? null,
    place: run.place ?? null,
    evidence,
    artifacts,
    devices,
    trips: run.trips ?? [],
    recordError,
    setUp: numbered(true),
    steps: numbered(false),
    shutdown: run.shutdown.map(stepJson),
  }
}

export function runLines(run: Run): string[] {
  const { verdict, simulated, ending, evidence, artifacts, recordError, bench, devices, rehearsal } = run
  const endedEarly = ending && ending.cause !== 'completed'
  const left = rehearsal
    ? []
    : run.shutdown.filter(({ attempts }) => !attempts.length || attempts[0]?.outcome === 'unattended')
  return [
    '',
    `${verdict}${simulated ? ' in simulation' : ''}${run.place ? ` at ${run.place}` : ''}${ending && verdict !== 'PASS' ? `. ${ending.detail}` : ''}`,
    ...(judgedNothing(run) ? [NOTHING_JUDGED] : []),
    ...calibrationFaults(devices).map((text) => `! ${text}`),
    ...(evidence.length ? [`Recorded as ${evidence.join(', ')}, with ${artifacts[0]}`] : []),
    ...(recordError ? [`The record could not be written in full: ${recordError}`] : []),
    ...describeBench({ state: bench ?? 'IDLE', devices: rehearsal ? [] : devices }),
    ...(left.length
      ? ['Shutdown still to do:', ...left.map(({ step }) => `  - ${indent(step.prose).trimStart()}`)]
      : []),
    ...(endedEarly && !rehearsal && run.procedure === 'validation' && devices.some(({ state }) => state !== 'IDLE')
      ? [`To roll back: benchgate run --procedure rollback${run.place ? ` --place ${run.place}` : ''}`]
      : []),
  ]
}

function resultLines(attempt: Attempt): string[] {
  const { measurements, thinned, reason, outcome } = attempt
  const tests = measurements.filter(isTest)
  const left = new Set(
    worstFirst(measurements.filter(({ reported, point }) => reported && !point)).slice(MAX_REPORTED_TOLD),
  )
  const looping = measurements.some(({ point, reported }) => point && !reported)
    ? 'in series'
    : `in series, ${REPORTED},`
  const looped = measurements.filter(({ point }) => point)
  const short = new Set(looped.filter(({ verdict }) => verdict !== 'PASS').slice(0, MAX_POINTS_TOLD))
  const counts = [...quantitiesOf(attempt)].map(([key, readings]) => ({
    judged: readings.some(isJudged),
    ...(thinned?.[key] ?? countOf(readings)),
  }))
  const sum = (of: (each: (typeof counts)[number]) => number): number => counts.reduce((all, each) => all + of(each), 0)
  const clean = (wanted: boolean): number =>
    sum(({ judged, taken, failed, missing }) => (judged === wanted ? taken - failed - missing : 0))
  const untold = sum(({ failed, missing }) => failed + missing) - short.size
  return [
    ...measurements.filter((each) => (each.point ? short.has(each) : !left.has(each))).map(describeMeasurement),
    ...(left.size ? [`Further results, in readings.csv: ${left.size}`] : []),
    ...(untold ? [`Further readings that did not pass: ${untold}`] : []),
    ...(clean(true) ? [`Readings ${looping} that passed: ${clean(true)}`] : []),
    ...(clean(false) ? [`Readings with no limit, recorded: ${clean(false)}`] : []),
    ...(tests.length ? [`Tests: ${countTests(tests)}`] : []),
    `${wordForAttempt(attempt)}${reason && outcome !== 'ran' ? `. ${reason}` : ''}`,
  ]
}

/** Prints each step as it comes into focus, its progress while it lasts, and its result when it has one. */
export class Narrator {
  private readonly told = new Set<string>()
  /** For each attempt whose result has been told, the time of the last reading that it had then. */
  private readonly toldUpTo = new Map<string, string>()
  private stepMs = 0
  private progressMs = 0
  private pause: Run['pause'] = null

  constructor(private readonly terminal: Terminal) {}

  tell(run: Run): void {
    this.once('unearned', () => (run.unearned ? [`!!! ${run.unearned}`] : []))
    for (const [index, { step, attempts }] of allSteps(run).entries()) {
      for (const [number, attempt] of attempts.entries()) {
        const place =
          index < run.steps.length
            ? `${numberIn(run, index)}/${countIn(run)}`
            : `Shutdown ${index - run.steps.length + 1}`
        this.once(`${index} ${number}`, () => [
          ...step.hazards.map((hazard) => `!!! ${hazard}`),
          `[${place}] ${indent(step.prose).trimStart()}`,
        ])
        if (attempt.verdict !== null) this.tellResult(`${index} ${number}`, attempt, run.status === 'ended')
      }
    }
    this.tellProgress(run)
  }

  /** A command that was cut short may report more after its step's result. */
  private tellResult(key: string, attempt: Attempt, isFinal: boolean): void {
    const { measurements } = attempt
    const upTo = this.toldUpTo.get(key) ?? measurements.at(-1)?.at ?? ''
    this.toldUpTo.set(key, upTo)
    this.once(`${key} ended`, () => resultLines(attempt).map((line) => indent(line)))
    if (!isFinal) return
    const late = worstFirst(measurements.filter(({ reported, at }) => reported && at > upTo)).slice(0, MAX_POINTS_TOLD)
    this.once(`${key} late`, () => late.map((each) => indent(`Afterwards, ${describeMeasurement(each)}`)))
  }

  /** To be called every so often too, since a long wait sends no news. */
  tellProgress(run: Run): void {
    const nowMs = performance.now()
    // A question or a leased command has the terminal to itself.
    const progress = run.prompt || run.activity?.startsWith('Run ') ? null : progressOf(run, Date.now())
    if (!progress) return
    const gapMs = Math.min(PROGRESS_MS.most, Math.max(PROGRESS_MS.least, (nowMs - this.stepMs) / 4))
    const isDue =
      nowMs - this.progressMs >= gapMs && !progress.pause && (progress.point !== null || progress.leftMs !== null)
    if (!isDue && progress.pause === this.pause) return
    this.pause = progress.pause
    this.progressMs = nowMs
    this.terminal.say(...progressLines(progress).map((line) => indent(line)))
  }

  private once(key: string, lines: () => string[]): void {
    if (this.told.has(key)) return
    this.told.add(key)
    this.stepMs = this.progressMs = performance.now()
    this.terminal.say(...lines())
  }
}
