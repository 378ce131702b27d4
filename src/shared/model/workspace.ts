import type { Source } from '../errors'

export const PHASES = [
  'NOT_STARTED',
  'SOFTWARE_DEVELOPMENT',
  'HARDWARE_READY',
  'AWAITING_HUMAN_REVIEW',
  'HARDWARE_VALIDATION',
  'VALIDATED',
  'BLOCKED',
] as const
export type Phase = (typeof PHASES)[number]

export type RequirementStatus = 'PASS' | 'FAIL' | 'UNTESTED' | 'BLOCKED'

/** Something read from a workspace, with where it was read. */
export interface Sourced<T> {
  value: T
  source: Source
}

export interface Requirement {
  id: string
  /** The short criterion from the status table, or else the definition. Markdown. */
  criterion: string
  /** What PROJECT.md says under this id, if anything. Markdown. */
  definition: string
  /** The status as the Markdown states it. */
  status: RequirementStatus
  /** The status cell as written. */
  statusText: string
  /** The TEST ids and E ids that its row names, with ranges and lists spelled out. */
  tests: string[]
  evidence: string[]
  source: Source
}

export interface WorkspaceRecord {
  id: string
  title: string
  /** Its `Field: value` lines, by their labels as written. */
  fields: Record<string, string>
  /** The record's Markdown from its heading on, with LF line ends and no trailing blank lines. */
  text: string
  /** The other ids that it names, with ranges and lists spelled out. */
  mentions: string[]
  /** The workspace files that it links to or names, as paths from the root. */
  files: string[]
  source: Source
}

type RecordKind = 'evidence' | 'decisions' | 'humanInputs'

export interface Continuity {
  owner: Sourced<string> | null
  /** Null when there is no entry, or its first word is "none". */
  inFlight: Sourced<string> | null
  attempts: Sourced<string> | null
  /** Digests of the states that the last attempts began in. */
  statesSeen: Sourced<string> | null
  effortLimit: Sourced<string> | null
  ruledOut: Sourced<string>[]
}

export interface WorkStream {
  title: string
  /** All that the spec says of it. */
  text: string
  /** `bench`: it is not done, and needs the hardware. */
  state: 'open' | 'bench' | 'done'
  source: Source
}

/** What PROJECT_SPEC.md plans. */
export interface WorkPlan {
  /** Whether it is still as set-up generated it. */
  outline: boolean
  streams: WorkStream[]
}

export interface Problem extends Source {
  severity: 'error' | 'warning'
  /** A stable name for the kind of problem, such as `broken-link`. */
  rule: string
  message: string
}

/** What the Markdown says, before the ledger is asked whether it holds. */
export interface WorkspaceReading {
  title: string
  objective: Sourced<string> | null
  phase: Sourced<Phase> | null
  lastAppliedInput: Sourced<string> | null
  requirements: Requirement[]
  evidence: WorkspaceRecord[]
  decisions: WorkspaceRecord[]
  humanInputs: WorkspaceRecord[]
  continuity: Continuity
  plan: WorkPlan
  /** The Markdown of "Human action required"; null when it is absent or says none. */
  humanRequest: Sourced<string> | null
  /** The report's path from the root. */
  report: string | null
  /** What was there but was not understood. */
  unread: Problem[]
}

/** A reading without what grows with the records. `unread` has only the first problems of each kind. */
export interface WorkspaceSummary extends Omit<WorkspaceReading, RecordKind> {
  /** How many there are of each kind. `revision` changes when any of them does. */
  records: Record<RecordKind, number> & { revision: string }
  /** The H records that nobody has acted on. */
  pendingInputs: WorkspaceRecord[]
  /** How many problems are left out, as there are too many of their kind. */
  omittedProblems: number
}

/** The lists that `status` and `check` print, whole. */
export interface WorkspaceListing extends Record<RecordKind, Pick<WorkspaceRecord, 'id' | 'title' | 'source'>[]> {
  unread: Problem[]
  problems: Problem[]
}
