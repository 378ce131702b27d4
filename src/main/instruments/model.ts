import type { Source } from '../../shared/errors'
import type { Band, Limit } from '../../shared/limit'
import type { OperationClass } from '../../shared/model/gate'
import type { StatedCalibration } from '../../shared/model/calibration'
import type { Uncertainty } from '../../shared/uncertainty'
import type { About } from './about'
import type { Connection } from './connection'
import type { Mode } from './modes'
import type { GatedKeys } from './interpreters/keys'
import type { BytesReader, Reduction } from './protocols/block'
import type { FieldType } from './protocols/fields'
import type { StreamFormat } from './protocols/stream/format'
import type { TraceFormat } from './scope/trace-format'

/** How a number is written as text. */
export interface Digits {
  /** Zeros in front make it this many characters. */
  width: number | null
  /** Zeros behind make it this many decimals. */
  decimals: number | null
  hex: 'upper' | 'lower' | null
  /** In decimal, it always has a sign. In hex, it is two's complement. */
  signed: boolean
  /** Whether its decimal mark is a comma. */
  comma: boolean
}

/** Where a reply of several lines ends, if no prompt ends it: at the line `until`, or else after so many `lines`, which it must have in any case. */
export interface Extent {
  until: string | null
  lines: number | null
}

export interface Operation {
  name: string
  class: OperationClass
  /** Its wire text, with the device's `params` filled in and `{value}` left standing. */
  send: string[]
  query: string | null
  /** The query that reads a setting back. */
  readback: string | null
  /** Whether the setting is read before a run, for a rollback to restore. */
  save: boolean
  /** The line or frame that the device answers each `send` with. */
  ack: string | null
  /** The text before and after the value in a reply. */
  reply: { before: string; after: string } | null
  /** Null for a reply that is one line. */
  extent: Extent | null
  /** Which of its lines holds the value, counted from 1. */
  line: number | null
  /** Which field of a reply holds the value, counted from 1: from the start, or from the one that follows `after`. */
  field: { number: number; after: string | null; separator: string } | null
  /** The character at which the value begins, counted from 1. */
  start: number
  /** How many characters the value has, for a device that does not end its replies. */
  length: number | null
  /** The bit of a status that is the value, counted from 0. */
  bit: number | null
  /** How the value is packed into bytes; null where it is text. */
  type: FieldType | null
  /** What is made of a reply that is a definite-length block. */
  block: Reduction | null
  /** Set where the reply is a scope's trace or its screen, which only their own actions take. */
  trace?: TraceFormat
  image?: boolean
  /** Takes the reply, in the one exchange of such an action that this copy of the operation was made for. */
  reader?: BytesReader
  /** The value is the device's number times `factor`, over `divisor`, plus `offset`. All are decimal text. */
  scale: { factor: string; divisor?: string; offset: string } | null
  /** What the device gives in place of a value when it has none. */
  noReading: string[]
  /** A reading outside this is a fault of the sensor. */
  plausible: Band | null
  timeoutMs: number
  /** How long `*OPC?` may take after its `send`; null where it is not asked. */
  completionMs: number | null
  unit: string
  takesValue: boolean
  /** Its keys and their wire text; null when it takes a number. */
  values: Map<string, string> | null
  decimals: number | null
  digits: Digits
  /** Whether a value between two of the device's steps is sent as the nearer one. */
  rounds: boolean
  /** How far a readback may lie from the value that was set. */
  tolerance: number | null
  uncertainty: Uncertainty | null
  sim: string | null
}

/** The JavaScript that turns a profile's requests into bytes, and bytes into replies. */
export interface Codec {
  file: string
  text: string
  params: Record<string, string>
  /** The bytes that were worked out before the approval, by request. */
  fixed: Map<string, Buffer>
}

export interface Profile {
  /** As bench.yaml names it. */
  reference: string
  protocol: 'lines' | 'scpi' | 'modbus-rtu' | 'binary' | 'stream' | 'codec'
  /** A profile that is read outside a bench has only the codec's file, and no text. */
  codec: Codec | null
  stream: StreamFormat | null
  timeoutMs: number
  /** How long the device needs after an open before it listens. */
  settleMs: number
  /** What ends a request, and what ends a line of a reply. Each is empty where silence does that. */
  terminator: string
  replyTerminator: string
  /** The line that ends each reply. */
  until: string | null
  /** What the device shows, with no line end, when it has finished with a request. */
  prompt: string | null
  /** What it says between replies. With any filler, a blank line is no reply either. */
  filler: string[]
  /** What a text command is answered with, unless its operation says otherwise. */
  ack: string | null
  /** Whether each request comes back before its reply, as from a firmware's shell or an RS-485 adapter. */
  echoes: boolean
  decimalComma: boolean
  /** The silence that is kept before each request, and that ends a line with no terminator. */
  gapMs: number
  /** Whether each delivery is one whole frame, as a HID report is. */
  packets: boolean
  modbus: { unit: number; lowWordFirst: boolean; alwaysMultiple: boolean }
  /** A reply must hold `expect`, or one of the `others` where a profile is for several models. */
  identity: { query: string; expect: string; others: string[]; sim: string | null } | null
  /** Whether connecting alone starts or resets the device. */
  openActuates: boolean
  /** What makes this unit the one that listens: sent before the identity query, and after another has had the link. */
  select: Operation[]
  /** Sent once the unit has proved who it is, and before it is let go. */
  onOpen: Operation[]
  onClose: Operation[]
  /** The error queue's query. Unless the profile names it, a device may turn out to have none. */
  errors: { query: string; required: boolean } | null
  /** For a profile of a single output: the query that an instrument with channels answers, and models that have them. */
  single: { query: string; not: string[] } | null
  /** The model that a rehearsal uses. */
  simulator: string | null
  operations: Map<string, Operation>
  /** The modes that its limits, or some of its readings, depend on. */
  modes: Mode[]
  /** Whether switching this channel on may switch on the instrument's others. */
  sharedSwitch: boolean
  about: About | null
  /** The same profile for each of the instrument's channels, in order. Empty unless it has `about` and lists them. */
  channels: Profile[]
  gated: GatedKeys
}

/** `none`: there is nothing to undo. `manual`: the operator makes it safe and says so. */
export type SafeList = DeviceAction[] | 'none' | 'manual'

export interface Device {
  name: string
  connection: Connection
  profile: Profile | null
  /** By operation, in the operation's unit. */
  limits: Map<string, Band>
  safe: SafeList
  /** What a normal ending runs instead of the safe list. */
  finish: DeviceAction[] | null
  /** Whether the guardian may run its safe list. */
  guardian: boolean
  /** Set where it is the unit under test. `serial` is the reading that gives its serial number. */
  underTest?: { serial: Operation | null }
  calibration: StatedCalibration | null
  /** By the name of an operation, or of a stream's channel. */
  uncertainties: Map<string, Uncertainty>
}

/** What is expected of a value, and what becomes of it. */
export interface Check {
  limit: Limit | null
  warn: Limit | null
  uncertainty?: Uncertainty
  /** Whether it must be inside its limit by its uncertainty. */
  guarded?: boolean
  as: string | null
  continueOnFail: boolean
}

export interface Target {
  device: Device
  operation: Operation
}

/** One thing asked of a device. A `set` holds a number in the operation's unit, or one of its keys. */
export type Command = Target & ({ kind: 'set'; value: number | string } | { kind: 'do' } | { kind: 'measure' })

export type Measure = Target & { kind: 'measure'; withinMs: number; check: Check }

export type DeviceAction = { source: Source } & (
  Extract<Command, { kind: 'set' | 'do' }> | Measure | { kind: 'wait'; ms: number }
)
