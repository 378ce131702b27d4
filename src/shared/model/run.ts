import type { Limit } from '../limit'
import type { BenchState, DeviceState, TripView } from './bench'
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
  /** Inside its limit, but outside `warn`. */
  marginal: boolean
  limit: Limit | null
  warn: Limit | null
  reason: string | null
  raw: string | null
  origin: 'device' | 'operator' | 'calc' | 'command'
  device: string | null
  /** The requirement or TEST id that it names, if it bears on that alone and not on its step's. */
  requirement?: string
  at: string
  /** In a sweep: its place in the attempt's `sweeps`, then the swept values and their positions, outermost first. */
  point: { sweep: number; at: number[]; index: number[] } | null
}

/** Whether a reading was held to anything: a limit, an exit code, a line to listen for, or a yes or no. */
export function isJudged({ judged, limit, origin, name }: Measurement): boolean {
  // Only a `listen` is judged without a limit. Release 0.1.0 marks it by its name alone.
  return judged ?? (limit !== null || (origin === 'device' && /^\S+ says /.test(name)))
}

export interface Sweep {
  /** The swept settings, outermost first. */
  axes: { name: string; unit: string }[]
  /** How many points it will have if it runs to its end. */
  points: number
  /** The place of the sweep that it is nested in. */
  parent: number | null
}

export interface Attempt {
  startedAt: string
  /** Null while it is under way. */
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
  captures: CaptureRef[]
  /** The commands that it ran under a lease. */
  leases: { command: string; confined: boolean }[]
  /** Paths from the workspace's root. */
  artifacts: string[]
}

export interface StepRun {
  step: Step
  /** The title of its section. */
  section: string
  /** The requirements that it bears on. */
  requirements: string[]
  /** Each attempt, in order. The last one counts. None: not reached. */
  attempts: Attempt[]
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
  candidate: string
  /** The E records written for it. */
  evidence: string[]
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
  /** The shutdown procedure, which follows the steps in a normal run. */
  shutdown: StepRun[]
  /** The step in focus, counting through `steps` and then `shutdown`. */
  current: number | null
  /** What is happening now: "Waiting 2 s". */
  activity: string | null
  prompt: Prompt | null
  ending: Ending | null
  endedAt: string | null
  /** The bench as the run left it. */
  bench: BenchState | null
  devices: (DeviceState & { identity: string | null; log: string[] })[]
  /** The trips that were watched. Absent in a run from before there were any. */
  trips?: TripView[]
  /** What was not known to be safe when the operator confirmed the start. */
  startedDespite?: string[]
  /** The files of the run as a whole, its CSV among them. */
  artifacts: string[]
  /** What went wrong with writing the record, if anything did. */
  recordError: string | null
}
