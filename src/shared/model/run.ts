import type { Limit } from '../limit'
import type { BenchState, DeviceState, TripView } from './bench'
import type { InstrumentFacts } from './calibration'
import type { CaptureRef } from './capture'
import type { ProcedureKind, Step } from './procedure'

export type Verdict = 'PASS' | 'FAIL' | 'INCONCLUSIVE'

export interface Measurement {
  name: string
  /** In the profile's unit. Null when nothing usable came back: `reason` says why, and `raw` what came. */
  value: number | string | null
  unit: string
  /** PASS also where it was only recorded, which `judged` tells apart. */
  verdict: Verdict
  /** Absent in a run of release 0.1.0: ask `isJudged`. */
  judged?: boolean
  /** Inside its limit, but outside `warn`, or nearer to a bound than its uncertainty. */
  marginal: boolean
  limit: Limit | null
  warn: Limit | null
  /** In its unit. Absent where none is stated. */
  uncertainty?: number
  /** How far inside its limit it had to be, in its unit. */
  guardBand?: number
  /** For a computed limit, how it was written. */
  limitFormula?: string
  /** For the mean of several `samples`. */
  spread?: { count: number; min: number; max: number; stdev: number }
  reason: string | null
  raw: string | null
  origin: 'device' | 'operator' | 'calc' | 'command'
  device: string | null
  /** Set where it is a command's own word, and Benchgate saw no device give it. `raw` then says where it was read. */
  reported?: 'reading' | 'test'
  /** For a test of a suite that listed its tests before it began, so that one which did not run is known. */
  planned?: boolean
  /** The requirement or TEST id that it names, if it bears on that alone and not on its step's. Ask `namedBy`. */
  requirement?: string
  at: string
  /**
   * In a sweep or a repeat: its place in the attempt's `sweeps`, then the settings and their positions, outermost first.
   * A reading that is not a clear pass has the settings in words too.
   */
  point: { sweep: number; at: (number | string)[]; index: number[]; label?: string } | null
}

/** What a command reported may name several ids. */
export const namedBy = ({ requirement }: Measurement): string[] => (requirement ? requirement.split(', ') : [])

/** Whether a reading was held to anything: a limit, an exit code, a line to listen for, or a yes or no. */
export function isJudged({ judged, limit, origin, name }: Measurement): boolean {
  // Only a `listen` is judged without a limit. Release 0.1.0 marks it by its name alone.
  return judged ?? (limit !== null || (origin === 'device' && /^\S+ says /.test(name)))
}

/** What is shown and written of a reading or a step. */
export type Word = Verdict | 'recorded' | 'not applicable'

export function wordFor(measurement: Measurement): Verdict | 'recorded' {
  return measurement.verdict === 'PASS' && !isJudged(measurement) ? 'recorded' : measurement.verdict
}

/** A sweep or a repeat. */
export interface Sweep {
  /** The swept settings and the counts of cycles, outermost first. */
  axes: { name: string; unit: string; log?: boolean }[]
  /** How many points it will have if it runs to its end. */
  points: number
  /** The place of the sweep that it is nested in. */
  parent: number | null
  /** It is no loop of the procedure, but counts the readings that a command reported under one name. */
  reported?: boolean
}

export interface Counted {
  taken: number
  failed: number
  missing: number
}

export interface Attempt {
  startedAt: string
  /** Null while it is under way. INCONCLUSIVE where it is not applicable, which `wordForAttempt` tells apart. */
  verdict: Verdict | null
  /** `confirmed`, `failed` and `skipped` are the operator's word; `unattended` means that nobody was there to give it. */
  outcome: 'ran' | 'confirmed' | 'failed' | 'skipped' | 'not-applicable' | 'unattended' | 'interrupted' | null
  /** Why it did not pass, or was skipped. */
  reason: string | null
  notes: string[]
  /** What was done, a line for each action outside a sweep: "Set psu.voltage to 5 V". */
  log: string[]
  measurements: Measurement[]
  sweeps: Sweep[]
  /** While a long run is under way, the console gets a selection of its readings. This counts each quantity's. */
  thinned?: Record<string, Counted>
  captures: CaptureRef[]
  /** The commands that it ran, under a lease or gated. */
  /** `readNothing`: it was gated, and had nothing from a device but its identity. */
  leases: { command: string; confined: boolean; gated?: boolean; readNothing?: boolean }[]
  /** Paths from the workspace's root. */
  artifacts: string[]
}

export interface StepRun {
  step: Step
  /** Its place in the procedure, whatever steps the run leaves out. Ask `numberIn`. */
  number?: number
  /** Only the part of it that sets up the bench is done again, for a later step. That earns it nothing. */
  setUp?: boolean
  /** The title of its section. */
  section: string
  /** The requirements that it bears on. */
  requirements: string[]
  /** Each attempt, in order. The last one counts. None: not reached. */
  attempts: Attempt[]
}

export function wordForAttempt({ verdict, outcome, measurements }: Attempt): Word {
  const clean = measurements.every((measurement) => measurement.verdict === 'PASS')
  if (outcome === 'not-applicable' && clean) return 'not applicable'
  const onlyRecorded =
    verdict === 'PASS' && outcome === 'ran' && measurements.length > 0 && !measurements.some(isJudged)
  return onlyRecorded ? 'recorded' : (verdict ?? 'INCONCLUSIVE')
}

/** Whether a step is left out of its run's verdict. To call it not applicable sets aside no reading that fell short. */
export function isNotApplicable({ attempts }: StepRun): boolean {
  return attempts.length > 0 && attempts.every((attempt) => wordForAttempt(attempt) === 'not applicable')
}

export const NOTHING_JUDGED = 'Nothing was judged: no reading had a limit, and no step was confirmed.'

/** Whether a validation has the verdict PASS only because it had nothing to fail. */
export function judgedNothing({ procedure, verdict, steps }: Run): boolean {
  const judged = (step: StepRun): boolean => {
    const last = step.attempts.at(-1)
    return !isNotApplicable(step) && (last?.outcome === 'confirmed' || Boolean(last?.measurements.some(isJudged)))
  }
  return procedure === 'validation' && verdict === 'PASS' && !steps.some(judged)
}

/** Whether a manual step tells the operator to type a value that it states a range for. It is not done without one. */
export function asksForReading({ prose, ranges }: Step): boolean {
  return (
    ranges.length > 0 && /(?:^|[.,;:] |\b(?:and|then) )[*_]*(?:type|enter) (?:in )?(?:the|its|your|it)\b/im.test(prose)
  )
}

/** Where the step in focus has got to. */
export interface Progress {
  /** The settings of the point that it is at: "cycle 12", or "vin 9 V, iout 0.5 A". Null outside a sweep or a repeat. */
  point: string | null
  /** That point's number, counted from 1, and how many its loops have in all. */
  number: number
  points: number
  /** How long the steps still needed at `at`: their waits, and the points at the pace so far. */
  leftMs: number
  at: string
}

/** A question that the run waits on. An answer names its `id`, and a stale one is refused. */
export type Prompt = { id: string } & (
  | {
      /** A manual step: done, failed or skipped, with an optional reading for each of the step's `ranges`. */
      kind: 'confirm'
    }
  | { kind: 'reading'; question: string; unit: string; limit: Limit | null; warn: Limit | null }
  | { kind: 'yes-no'; question: string }
  | {
      /** A step failed under `on_fail: continue`: try it again, or go on. */
      kind: 'retry'
    }
)

export interface Ending {
  cause: 'completed' | 'failed' | 'refused' | 'stop' | 'revoked' | 'expired' | 'closed' | 'signal' | 'error' | 'crash'
  /** A sentence for the operator. */
  detail: string
}

export interface RunSummary {
  id: string
  procedure: ProcedureKind
  startedAt: string
  /** Null until the run has ended. */
  verdict: Verdict | null
  simulated: boolean
  /** The serial number of the unit under test. */
  serial: string | null
  /** The lot that the unit belongs to. */
  lot?: string
  /** The product variant whose limits were used. */
  variant?: string
  /** The labgrid place where it ran. */
  place?: string
  candidate: string
  /** The E records written for it. */
  evidence: string[]
}

export interface ListedRun extends RunSummary {
  /** It passed, but no reading had a limit and no step was confirmed. */
  judgedNothing?: true
}

export interface Run extends RunSummary {
  version: 1
  /** `ending`: the safe lists are running or the record is being written. */
  status: 'running' | 'ending' | 'ended'
  rehearsal: boolean
  operator: string | null
  grant: string | null
  /** The run that this one tries again or resumes. */
  retryOf: string | null
  steps: StepRun[]
  /** How many steps the procedure has. Ask `countIn`. */
  stepCount?: number
  /** Why it earns no verdict: the bench could not be set up as the steps that it leaves out would have. */
  unearned?: string
  /** The shutdown procedure, which follows the steps in a normal run. */
  shutdown: StepRun[]
  /** The step in focus, counting through `steps` and then `shutdown`. */
  current: number | null
  /** What is happening now: "Waiting 2 s". */
  activity: string | null
  progress?: Progress | null
  /** `requested`: it will pause before the next point or step. */
  pause?: 'requested' | 'paused' | null
  prompt: Prompt | null
  ending: Ending | null
  endedAt: string | null
  /** The bench as the run left it. */
  bench: BenchState | null
  devices: (DeviceState & InstrumentFacts & { log: string[] })[]
  /** The trips that were watched. Absent in a run from before there were any. */
  trips?: TripView[]
  /** What was not known to be safe when the operator confirmed the start. */
  startedDespite?: string[]
  /** The files of the run as a whole, its CSV among them. */
  artifacts: string[]
  /** What went wrong with writing the record, if anything did. */
  recordError: string | null
}

/** Nothing holds up a shutdown. */
export function mayPause({ status, procedure, current, steps }: Run): boolean {
  return status === 'running' && procedure !== 'shutdown' && (current ?? 0) < steps.length
}

export const countIn = ({ steps, stepCount }: Run): number => stepCount ?? steps.length

/** The number of the step at an index, which counts through `steps` and then `shutdown`. */
export function numberIn(run: Run, index: number): number {
  return index < run.steps.length
    ? (run.steps[index]?.number ?? index + 1)
    : countIn(run) + index - run.steps.length + 1
}
