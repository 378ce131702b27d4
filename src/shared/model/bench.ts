/** From the least to the most worrying. */
export const BENCH_STATES = ['IDLE', 'SAFE', 'LIVE', 'UNCONFIRMED', 'UNKNOWN'] as const
export type BenchState = (typeof BENCH_STATES)[number]

export interface DeviceState {
  name: string
  state: BenchState
  /** How that is known, or what the operator must do: "Read back", "Switch psu off by hand: …". */
  detail: string
  /** SAFE on the operator's word alone. */
  stated: boolean
  simulated: boolean
  since: string | null
}

/** What was under way when the last owner of the workspace died. */
export interface Interruption {
  run: string | null
  /** The step in progress, and the last things sent. */
  inFlight: string[]
  /** The key of that step. */
  step: string | null
  /** What the guardian sent and read back. Empty if there was none. */
  guardian: string[]
}

export interface SimulatorFault {
  name: string
  description: string
  active: boolean
}

export interface BenchView {
  /** The worst of the devices' states. */
  state: BenchState
  devices: DeviceState[]
  /** Whether any device of the bench is simulated. */
  simulated: boolean
  /** The faults that can be switched on. Empty with no simulator. */
  faults: SimulatorFault[]
  /** Set until the operator has reconciled. */
  interruption: Interruption | null
}
