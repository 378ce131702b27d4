/**
 * How much may be sent.
 * `approval`: anything within the approval's devices, classes and limits.
 * `safe values`: of that, only reads and the values that the safe list ends on.
 * `reads`: of that, only reads.
 * `safe list`: the approved safe list and its readbacks, whatever the classes and limits.
 * `on close`: what the approved profile sends to a unit before it is let go.
 * With any of these go the profile's identity query, and what it sends to select its unit and at an open.
 * `as shown`: only the very requests that the operator has just confirmed, to the unit that was named.
 */
export type Extent = 'approval' | 'safe values' | 'reads' | 'safe list' | 'on close' | 'as shown' | 'nothing'

/** What a write's entry in the ledger gives as its purpose. */
export type LoggedPurpose = 'work' | 'gated' | 'rollback' | 'shutdown' | 'finish' | 'safe'

export interface Rights {
  /** With a live approval. */
  live: Extent
  /** With an approval that is revoked, expired, used up or for another candidate. */
  lapsed: Extent
  /** The same, once the operator has confirmed it. */
  confirmed: Extent
  /** Whether a write waits until its entry is on disk. What makes a bench safe never depends on the disk. */
  waitsForDisk: boolean
  logged: LoggedPurpose
}

/** All that each purpose may do, and may skip. There are no other exceptions. */
// prettier-ignore
export const PURPOSES = {
  run:       { live: 'approval',  lapsed: 'nothing',     confirmed: 'nothing',   waitsForDisk: true,  logged: 'work' },
  hand:      { live: 'approval',  lapsed: 'nothing',     confirmed: 'nothing',   waitsForDisk: true,  logged: 'work' },
  agent:     { live: 'approval',  lapsed: 'nothing',     confirmed: 'nothing',   waitsForDisk: true,  logged: 'work' },
  lease:     { live: 'approval',  lapsed: 'nothing',     confirmed: 'nothing',   waitsForDisk: true,  logged: 'work' },
  /** What a gated command sends. It is confirmed only as part of a shutdown or rollback that was. */
  gated:     { live: 'approval',  lapsed: 'nothing',     confirmed: 'approval',  waitsForDisk: true,  logged: 'gated' },
  finish:    { live: 'approval',  lapsed: 'nothing',     confirmed: 'nothing',   waitsForDisk: true,  logged: 'finish' },
  rollback:  { live: 'approval',  lapsed: 'nothing',     confirmed: 'approval',  waitsForDisk: true,  logged: 'rollback' },
  shutdown:  { live: 'approval',  lapsed: 'safe values', confirmed: 'approval',  waitsForDisk: false, logged: 'shutdown' },
  trip:      { live: 'reads',     lapsed: 'reads',       confirmed: 'reads',     waitsForDisk: false, logged: 'work' },
  safe:      { live: 'safe list', lapsed: 'safe list',   confirmed: 'safe list', waitsForDisk: false, logged: 'safe' },
  close:     { live: 'on close',  lapsed: 'on close',    confirmed: 'on close',  waitsForDisk: false, logged: 'work' },
  /** Identifying a unit, or checking a profile. It has no approval. */
  inquiry:   { live: 'nothing',   lapsed: 'nothing',     confirmed: 'as shown',  waitsForDisk: true,  logged: 'work' },
  /** It holds the real bench while it runs on simulators. */
  rehearsal: { live: 'nothing',   lapsed: 'nothing',     confirmed: 'nothing',   waitsForDisk: false, logged: 'work' },
} as const satisfies Record<string, Rights>

export type Purpose = keyof typeof PURPOSES
