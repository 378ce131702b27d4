import type { Variants } from './lot'
import type { Failure } from '../errors'
import type { TripFired, TripTerms } from './bench'
import type { Procedures, Ruling } from './procedure'
import type { HistoryView, Missing } from './history'

export const CLASSES = ['read', 'write', 'actuate', 'raw'] as const
export type OperationClass = (typeof CLASSES)[number]

/** Only `live` lets anything new reach a device. `changed`: the workspace is no longer the approved candidate. */
export type ApprovalStatus = 'live' | 'changed' | 'expired' | 'spent' | 'revoked'

/** What people are told. JSON keeps the keys. */
export const APPROVAL_STATUS_NAMES: Record<ApprovalStatus, string> = {
  live: 'Approved',
  changed: 'Candidate changed',
  expired: 'Expired',
  spent: 'Used up',
  revoked: 'Revoked',
}

export interface ApprovalView {
  id: string
  status: ApprovalStatus
  operator: string
  at: string
  candidate: string
  devices: string[]
  classes: OperationClass[]
  /** The limits in force, by device and operation. */
  limits: Record<string, Record<string, string>>
  /** The ids of the sections that it is confined to; null for the whole procedure. */
  sections: string[] | null
  expiresAt: string | null
  usesLeft: number | null
  leases: boolean
  /** Also true where leases are allowed. */
  gated: boolean
  /** Those of its devices that a gated command can be given. */
  gatable: string[]
  agents: boolean
  /** Whether it stands through changes of code. */
  standing: boolean
  tripsFired: TripFired[]
}

export interface GateState {
  /** The workspace's fingerprint, 64 hex digits; null when `failure` says why there is none. */
  candidate: string | null
  failure: Failure | null
  /** The newest approval. Its key, here and in all that is stored or printed as JSON, keeps its released name. */
  grant: ApprovalView | null
  /** How many entries the ledger holds. */
  entries: number
  /** The fingerprint of the station's signing key. */
  station: string
  history: HistoryView
}

/** Something plugged in, as the system lists it. */
export interface Unit {
  /** What an approval names it by. */
  key: string
  transport: string
  path: string
  label: string
  /** `vendor:product` in hex. */
  id: string | null
  serialNumber: string | null
  position: string | null
  /** Another unit has the same id and serial number, so this one is known by its position. */
  ambiguous: boolean
}

export interface Listing {
  units: Unit[]
  /** Why a transport could not be listed. */
  faults: Failure[]
}

export interface OperationScope {
  name: string
  class: OperationClass
  /** What goes on the wire, with `{value}` standing for the value. */
  wire: string[]
  unit: string
  /** The keys that it takes, if it takes keys. */
  values: string[] | null
  takesValue: boolean
  limit: string | null
}

export interface DeviceScope {
  name: string
  /** "Serial COM4, 9600 baud" */
  connection: string
  simulated: boolean
  profile: string | null
  identity: { query: string; expect: string } | null
  /** In words; each is null where none is stated. */
  calibration: string | null
  uncertainty: string | null
  /** What it means for it to be the unit under test. Null where it is not. */
  underTest: string | null
  /** The queries that tell whether it is in a mode where its limits bind. */
  modes: string[]
  /** What its profile sends unasked, whatever the classes and limits: when, and the wire text. */
  unasked: { when: string; wire: string[] }[]
  operations: OperationScope[]
  /** What an ending does, a line for each action. */
  safe: string[]
  finish: string[] | null
  /** Which settings a rollback puts back. Null when the profile saves none. */
  restores: string | null
  /** What happens if Benchgate dies or freezes while it is armed. Null when that leaves nothing to do. */
  afterCrash: string | null
  /** When bench.yaml does not settle which unit is meant: the units to pick from. */
  choices: Unit[] | null
  /** The other devices on its link: channels of the same instrument, or units on the same bus. */
  sharesLinkWith: string[]
  /** What the operator should know before approving. */
  cautions: string[]
  /** What a gated command may send it besides its operations. */
  passes: { class: OperationClass; texts: string[] }[]
  /** Why a gated command that is not confined could reach it past the gate, or null. */
  bypass: string | null
}

export interface Change {
  /** A file's path, or a name in parentheses for a part that is no file, such as a procedure's steps. */
  path: string
  kind: 'added' | 'changed' | 'removed'
}

/** All that the operator is shown before approving. */
export interface Review {
  candidate: string
  /** How many files the candidate covers. */
  files: number
  /** The candidate of the last approval, which `changes` are counted from. With none, all is added. */
  previous: string | null
  changes: Change[]
  devices: DeviceScope[]
  trips: TripTerms[]
  /** When the trips are not watched, though something may be on. */
  unwatched: string[]
  variants: Variants
  /** The least that the procedures need. */
  needs: { classes: OperationClass[]; leases: boolean; gated: boolean }
  /** Whether a leased or gated command would be confined on this computer. */
  confined: boolean
  /** Whether the last approval can be renewed in one click, since the devices and their connections are the same. */
  renewable: boolean
  /** What that would approve. */
  renewal: ApprovalView | null
  /** What must be switched off by hand, if anything. */
  alarm: string | null
  /** Whether the loop waits for this approval to run the validation itself. */
  forLoop: boolean
  /** The candidate's steps. The approval will pin the shutdown and the rollback. */
  procedures: Procedures
  /** What may or may not be a step, and has not been decided. */
  unclear: Ruling[]
  /** What the project, or an agent, asks of the operator. */
  requests: string[]
  /** How agents may have weakened the project's own code checks. */
  weakened: Weakening[]
  cautions: string[]
}

/** What some terms would come to. */
export interface Preview {
  /** Each limit that they narrow, as it was understood. */
  narrowed: { device: string; operation: string; text: string }[]
  /** What those limits would refuse, and the saved settings that a rollback could not put back. */
  cautions: string[]
}

/** A change by an agent after which the project's own code checks may check less than they did. */
export interface Weakening {
  path: string
  /** What happened to the file, in sentences. */
  what: string
  diff: Diff
}

export interface DiffLine {
  kind: 'context' | 'added' | 'removed' | 'gap'
  text: string
  before: number | null
  after: number | null
}

export interface Diff {
  path: string
  lines: DiffLine[]
  /** Why there are no lines: a binary or very large file. */
  note: string | null
}

export interface LedgerRow {
  seq: number
  at: string
  type: string
  summary: string
  /** A refusal, a failure or an abnormal ending. */
  abnormal: boolean
  hash: string
  /** The entry's content, as indented JSON. */
  detail: string
}

export interface Verification {
  ok: boolean
  entries: number
  /** How many records and artifacts were checked against their hashes. */
  evidence: number
  /** The fingerprints of the keys that signed. */
  keys: string[]
  /** `next` is what to do about it. */
  problems: { file: string; line: number; message: string; next: string }[]
  /** Whether a merge would settle some of the problems. */
  mergeDue: boolean
  missing: Missing[]
  notes: string[]
}

/** What binds a gated command on this computer, and what does not. */
export function describeGatedTerms(
  { confined, devices }: Pick<Review, 'confined' | 'devices'>,
  standing: boolean,
): { binds: string; open: string[] } {
  const binds = 'Limits bind gated commands: Benchgate keeps the instruments, and judges all that the code sends.'
  if (confined) return { binds: `${binds} The code sees no device and no network.`, open: [] }
  const open = [
    'Gated commands run unconfined here: they can reach your files, the station, and any device that Benchgate does not hold.',
    ...new Set(devices.flatMap(({ bypass }) => bypass ?? [])),
    ...(standing ? ['This stands through changes of code, so code that nobody has reviewed can do that too.'] : []),
  ]
  return { binds, open }
}
