import type { ProcessMark } from '../system/process-mark'

export const BEAT_MS = 1000
/** An owner is frozen when it has been silent for this many beats, while the guardian itself was running. */
export const FREEZE_BEATS = 15

/** What a guardian is started with. */
export interface GuardianOptions {
  home: string
  site: { root: string; identity: string; store: string }
  resources: string
  owner: number
  /** Where it listens, so that a new owner can wait for it. */
  address: string
}

/** The owner's word to its guardian, a line of JSON for each beat and each change. */
export interface Beat {
  armed: boolean
  leases: ProcessMark[]
}
