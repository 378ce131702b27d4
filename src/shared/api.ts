import { z } from 'zod'
import type { Failure } from './errors'
import type { BenchView } from './model/bench'
import type { SeriesView } from './model/capture'
import { EXPORT_CALLS, type ExportResults, PRINT_CALLS } from './model/export'
import {
  CLASSES,
  type Diff,
  type GateState,
  type ApprovalView,
  type LedgerRow,
  type Listing,
  type Preview,
  type Review,
  type Verification,
} from './model/gate'
import { HISTORY_CALLS, type HistoryResults } from './model/history'
import type { LeaseView, TrafficPage } from './model/lease'
import { INQUIRY_CALLS, type InquiryResults } from './model/inquiry'
import { line } from './model/line'
import { LIVE_CALLS, type LiveResults, type PanelView } from './model/live'
import { LOOP_CALLS, type LoopResults, type LoopView } from './model/loop'
import { LOT_CALLS, type LotResults } from './model/lot'
import { MILESTONE_CALLS, type MilestoneResults } from './model/milestone'
import { MONITOR_CALLS, type MonitorResults, type MonitorView } from './model/monitor'
import { PLACE_CALLS, type PlaceResults, type PlaceRuns } from './model/places'
import { PROCEDURE_KINDS } from './model/procedure'
import type { ProjectState, SignOffPreview } from './model/project'
import { REMOTE_CALLS, type RemoteResults, type RemoteState } from './model/remote'
import type { Run } from './model/run'
import { SETUP_CALLS, type SetupResults } from './model/setup'
import { pageQuery, tableOptions, type TablePage, type TableReading } from './model/table'
import { EVIDENCE_CALLS, type EvidenceResults } from './model/evidence'
import type { WorkspaceListing, WorkspaceRecord } from './model/workspace'
import { PHOTO_TYPES } from './photo'

export const MAX_PHOTO_BYTES = 20 * 2 ** 20
/** The largest message that a host accepts: a few photos in base64. */
export const MAX_MESSAGE_BYTES = 128 * 2 ** 20

/** The main thread passes a message of this length on in about a millisecond. A multiple of 4, as base64 needs. */
export const PART_CHARS = 2 ** 17

const nothing = z.strictObject({})
const name = z.string().min(1).max(4096)
const words = z.string().trim().min(1, 'must not be empty').max(10_000)
const kind = z.enum(PROCEDURE_KINDS)

/** The operator's confirmation of a start while the bench is not known to be safe. */
const confirmUnsafe = z.boolean().optional()

const photo = z.strictObject({
  type: z.enum(PHOTO_TYPES),
  base64: z.base64().max(Math.ceil(MAX_PHOTO_BYTES / 3) * 4, 'a photo may be at most 20 MB'),
})
export type Photo = z.infer<typeof photo>
const remarks = { note: words.optional(), photos: z.array(photo).max(4).optional() }

/** A long file travels in parts, as `call` sends it. `earlier` is what `workspace.upload` gave for the part before. */
const upload = z.strictObject({ base64: z.string().max(PART_CHARS), earlier: name.optional() })
export type Upload = z.infer<typeof upload>

/** A file to import: an upload, or in `file` the full path of one on this computer. */
const offer = upload.partial().extend({ name, file: name.optional(), options: tableOptions.optional() })
export type Offer = z.infer<typeof offer>

/** What was typed for each of a step's ranges, in order, or for its question. An empty one is not taken. */
const readings = z.array(z.string().max(200)).max(50).optional()

const answer = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('done'), readings, ...remarks }),
  z.strictObject({ kind: z.literal('failed'), readings, ...remarks }),
  z.strictObject({ kind: z.literal('skip'), reason: words, ...remarks }),
  z.strictObject({ kind: z.literal('not-applicable'), reason: words, ...remarks }),
  z.strictObject({ kind: z.literal('reading'), text: line, ...remarks }),
  z.strictObject({ kind: z.literal('yes-no'), yes: z.boolean(), ...remarks }),
  z.strictObject({ kind: z.literal('retry'), again: z.boolean() }),
])
export type Answer = z.infer<typeof answer>

const signOff = z.strictObject({
  candidate: name,
  operator: line,
  setAside: z.array(z.strictObject({ finding: name, reason: words })).optional(),
})

/** What each call on a workspace takes. */
export const WORKSPACE_CALLS = {
  'workspace.state': nothing,
  /** Does nothing. Its answer shows that the owner is alive, and has sent what has changed. */
  'workspace.ping': nothing,
  'workspace.records': nothing,
  /** As of the last reading of the workspace. */
  'workspace.listing': z.object({ unchecked: z.boolean().optional() }),
  /** The next part of a `Parcel`. */
  'workspace.part': z.strictObject({ rest: name }),
  'workspace.upload': upload,
  'workspace.dropUpload': z.strictObject({ upload: name }),
  'workspace.file': z.strictObject({ path: name }),
  /** A page of a table. */
  'workspace.rows': pageQuery.extend({ path: name }),
  /** Null goes back to the sections that Benchgate finds. */
  'procedure.choose': z.strictObject({ kind, sections: z.array(name).min(1).nullable() }),
  /** Says whether passages are steps. Null leaves it to Benchgate again. */
  'procedure.decide': z.strictObject({ passages: z.array(name).min(1), isStep: z.boolean().nullable() }),
  'devices.list': nothing,
  ...LIVE_CALLS,
  ...INQUIRY_CALLS,
  ...MONITOR_CALLS,
  ...LOOP_CALLS,
  ...MILESTONE_CALLS,
  ...LOT_CALLS,
  ...PLACE_CALLS,
  'simulator.fault': z.strictObject({ fault: name, active: z.boolean() }),

  'gate.review': nothing,
  /** What an approval on these terms would come to. Nothing is signed. */
  'gate.preview': z.strictObject({
    classes: z.array(z.enum(CLASSES)),
    devices: z.array(name).optional(),
    limits: z.record(name, z.record(name, line)).optional(),
    sections: z.array(name).optional(),
    leases: z.boolean().optional(),
    gated: z.boolean().optional(),
  }),
  'gate.diff': z.strictObject({ path: name }),
  'gate.approve': z.strictObject({
    /** The hash that was shown. */
    candidate: name,
    operator: line,
    classes: z.array(z.enum(CLASSES)).min(1),
    /** All of them, if absent. */
    devices: z.array(name).optional(),
    /** The key of the picked unit, for each device that has `choices`. */
    units: z.record(name, name).optional(),
    /** Narrower limits, by device and operation. */
    limits: z.record(name, z.record(name, line)).optional(),
    sections: z.array(name).min(1).optional(),
    expiresInMs: z.int().positive().max(1e11).optional(),
    uses: z.int().positive().optional(),
    leases: z.boolean().optional(),
    gated: z.boolean().optional(),
    agents: z.boolean().optional(),
    standing: z.boolean().optional(),
    note: words.optional(),
  }),
  /** Approves the shown candidate on the last approval's terms. */
  'gate.renew': z.strictObject({ candidate: name, operator: line }),
  'gate.revoke': z.strictObject({ operator: line.optional(), reason: words.optional() }),
  'ledger.rows': z.strictObject({ before: z.int().optional(), limit: z.int().positive().max(1000) }),
  'ledger.verify': nothing,
  ...HISTORY_CALLS,

  'run.start': z.strictObject({
    procedure: kind,
    /** Whether someone is there to answer prompts. */
    attended: z.boolean(),
    rehearse: z.boolean().optional(),
    sections: z.array(name).min(1).optional(),
    /** The key of the step to begin at. */
    from: name.optional(),
    serial: line.optional(),
    lot: line.optional(),
    variant: line.optional(),
    operator: line.optional(),
    /** The labgrid place, where bench.yaml leaves a choice. */
    place: line.optional(),
    retryOf: name.optional(),
    /** The operator's confirmation of a rollback or a shutdown under an approval that is not live. */
    confirmLapsed: z.boolean().optional(),
    confirmUnsafe,
  }),
  /** What a validation that began at this step would do first. */
  'run.planResume': z.strictObject({ from: name, variant: line.optional() }),
  'run.answer': z.strictObject({ prompt: name, answer }),
  /** Holds the run before its next point or step, or lets it go on. */
  'run.pause': z.strictObject({ paused: z.boolean() }),
  /** Runs one of the `commands` of the manual step that the prompt is for. The prompt comes again after. Unless `gated` says, it is gated only where leases are not allowed. */
  'run.command': z.strictObject({ prompt: name, command: z.int().nonnegative(), gated: z.boolean().optional() }),
  /** Holds devices open for a notebook or a GUI: until `lease.release`, or until the command ends if there is one. */
  'lease.open': z.strictObject({
    devices: z.array(name).min(1),
    command: words.optional(),
    gated: z.boolean().optional(),
    /** Gated, on simulators. It needs no approval, and leaves no record. */
    rehearse: z.boolean().optional(),
    tap: z.boolean().optional(),
    place: line.optional(),
    confirmUnsafe,
    operator: line.optional(),
  }),
  /** What the operator types at a leased command, its line end included. */
  'lease.input': z.strictObject({ lease: name, text: z.string().max(10_000) }),
  'lease.release': z.strictObject({ lease: name }),
  /** A page of a file of traffic, after `skip` rows. */
  'lease.traffic': z.strictObject({ path: name, skip: z.int().min(0) }),
  /** `source` is the path of a capture or a CSV file, or a live signal's name. With no span given, all of it. */
  'series.view': z.strictObject({
    source: name,
    from: z.number().optional(),
    to: z.number().optional(),
    columns: z.int().min(1).max(8192),
  }),
  /** Writes a capture's CSV beside it. */
  'series.csv': z.strictObject({ source: name }),
  ...EXPORT_CALLS,
  /** Reads a CSV file as an import would, and writes nothing. */
  'evidence.preview': offer,
  'evidence.previewRows': pageQuery.extend({ upload: name, options: tableOptions.optional() }),
  'evidence.import': offer.extend({ operator: line, requirement: line.optional(), note: words.optional() }),
  /** Which of these files are not as they were signed. */
  'evidence.altered': z.strictObject({ files: z.array(name) }),
  ...EVIDENCE_CALLS,
  'run.read': z.strictObject({ id: name }),
  'bench.stop': nothing,
  /** The caller is going away: what it began is ended. A broken connection does the same. */
  'bench.leave': z.strictObject({ cause: z.enum(['closed', 'signal', 'error']) }),
  /** The operator's word that UNCONFIRMED devices are now safe. */
  'bench.confirm': z.strictObject({ operator: line, devices: z.array(name).min(1) }),
  /** Records what the operator found after a crash, or of an in-flight entry in STATE.md. */
  'bench.reconcile': z.strictObject({ operator: line, found: words, safe: z.boolean() }),

  'requirement.link': z.strictObject({ requirement: name, step: name, linked: z.boolean() }),
  'requirement.carry': z.strictObject({ requirement: name, candidate: name, operator: line, reason: words }),
  'project.previewSignOff': signOff,
  'project.signOff': signOff.extend({ accept: z.array(name) }),
}

const preferences = z.strictObject({ theme: z.enum(['system', 'light', 'dark']), operator: z.string().max(200) })
export type Preferences = z.infer<typeof preferences>

/** What each call on the console itself takes. */
export const DESK_CALLS = {
  'desk.state': nothing,
  'desk.open': z.strictObject({ path: name }),
  /** Makes a fresh copy of the demo workspace, and opens it. */
  'desk.demo': nothing,
  'desk.forget': z.strictObject({ path: name }),
  /** Shows the system's folder dialog, where `nativeDialog` says that there is one. */
  'desk.pick': nothing,
  /** Lists the folders in one, by default the user's home. */
  'desk.folders': z.strictObject({ path: name.optional() }),
  'desk.prefer': preferences.partial(),
  ...PRINT_CALLS,
  ...SETUP_CALLS,
  ...REMOTE_CALLS,
}

export interface DeskState extends Preferences {
  /** The open workspace's root. */
  workspace: string | null
  /** Why the folder asked for at launch is not open. */
  failure: Failure | null
  recent: string[]
  nativeDialog: boolean
  remote: RemoteState
  version: string
}

/** The parts of a workspace's state. Each is sent whole when it changes. */
export interface WorkspaceState {
  project: ProjectState
  gate: GateState
  bench: BenchView
  panel: PanelView
  monitor: MonitorView
  loop: LoopView
  /** The validation on several labgrid places that is under way, or was the last run. */
  places: PlaceRuns | null
  /** The run under way, or the last one since the workspace was opened. */
  run: Run | null
  /** The lease under way, or the last one. */
  lease: LeaseView | null
}

export type Topics = WorkspaceState & { desk: DeskState }
export type Update = { [T in keyof Topics]: { topic: T; value: Topics[T] } }[keyof Topics]

export type WorkspaceFile =
  { kind: 'text'; path: string; text: string } | { kind: 'image'; path: string; type: string; base64: string }

/** What each call gives. */
export interface Results
  extends
    LiveResults,
    InquiryResults,
    MonitorResults,
    SetupResults,
    RemoteResults,
    LoopResults,
    LotResults,
    PlaceResults,
    MilestoneResults,
    HistoryResults,
    EvidenceResults,
    ExportResults {
  'workspace.state': WorkspaceState
  'workspace.ping': null
  'workspace.records': WorkspaceRecord[]
  'workspace.listing': WorkspaceListing
  'workspace.part': { next: Parcel<unknown> }
  'workspace.upload': string
  'workspace.dropUpload': null
  'workspace.file': WorkspaceFile
  'workspace.rows': TablePage
  'procedure.choose': null
  'procedure.decide': null
  'devices.list': Listing
  'simulator.fault': null
  'gate.review': Review
  'gate.preview': Preview
  'gate.diff': Diff
  'gate.approve': ApprovalView
  'gate.renew': ApprovalView
  /** The id of the approval that was revoked, if one stood. */
  'gate.revoke': { revoked: string | null; bench: BenchView }
  /** Newest first. */
  'ledger.rows': LedgerRow[]
  'ledger.verify': Verification
  'run.start': { id: string }
  'run.planResume': { setUp: string[]; unearned: string | null }
  'run.answer': null
  'run.pause': null
  'run.command': null
  'lease.open': { id: string }
  'lease.input': null
  'lease.release': null
  'lease.traffic': TrafficPage
  'series.view': SeriesView
  'series.csv': { path: string }
  'evidence.preview': TableReading
  'evidence.previewRows': TablePage
  'evidence.altered': { file: string; record: string; missing: boolean }[]
  'evidence.import': TableReading & { evidence: string; path: string }
  'run.read': Run
  'bench.stop': BenchView
  'bench.leave': BenchView
  'bench.confirm': BenchView
  'bench.reconcile': BenchView
  'requirement.link': null
  'requirement.carry': null
  'project.previewSignOff': SignOffPreview
  'project.signOff': null
  'desk.state': DeskState
  'desk.open': DeskState
  'desk.demo': DeskState
  'desk.forget': null
  'desk.pick': string | null
  'desk.folders': { path: string; parent: string | null; folders: { name: string; path: string }[] }
  'desk.prefer': null
}

export const CALLS = { ...WORKSPACE_CALLS, ...DESK_CALLS }
export type Method = keyof typeof CALLS
export type WorkspaceMethod = keyof typeof WORKSPACE_CALLS
export type DeskMethod = keyof typeof DESK_CALLS
export type Params<M extends Method> = z.infer<(typeof CALLS)[M]>

/** A long result travels as parts of its JSON, so that no one message holds up Stop. `call` puts them together. */
export interface Parcel<T> {
  part: string
  /** What to ask `workspace.part` for. Null in the last part. */
  rest: string | null
  /** Never set. It carries the result's type. */
  of?: T
}

/** The one envelope that every host carries. */
export type Reply = { ok: true; value: unknown } | { ok: false; error: Failure }

/** What a host gives the page, and what it is given to serve. */
export interface Bridge {
  /** Never rejects: a failure is a reply. */
  invoke(method: string, params: unknown): Promise<Reply>
  /** Returns the function that unsubscribes. */
  subscribe(listener: (update: Update) => void): () => void
}

/** The messages of a socket that carries a bridge. */
export const request = z.strictObject({ id: z.int(), method: z.string().max(100), params: z.unknown() })
export type Request = z.infer<typeof request>
export type Message = { id: number; reply: Reply } | { update: Update }
