import { z } from 'zod'
import type { Failure } from '../errors'
import type { Channel } from './capture'

const name = z.string().min(1).max(200)

export const MONITOR_CALLS = {
  'monitor.offers': z.strictObject({}),
  /** With no `poll`, the device's own stream. It takes the place of the device's last watch, and keeps its limits. */
  'monitor.watch': z.strictObject({
    device: name,
    poll: z.strictObject({ operations: z.array(name).min(1).max(64), every: name }).optional(),
  }),
  'monitor.remove': z.strictObject({ device: name }),
  /** An empty limit takes it away. */
  'monitor.limit': z.strictObject({ device: name, channel: name, limit: z.string().max(200), trips: z.boolean() }),
  /** Writes a channel's limit into bench.yaml as a trip, which then needs approval. */
  'monitor.saveTrip': z.strictObject({ device: name, channel: name }),
  /** The operator has seen that the limit was broken. */
  'monitor.clear': z.strictObject({ device: name, channel: name }),
  /** Records all that is being watched. */
  'monitor.record': z.strictObject({ operator: z.string().trim().max(200).optional() }),
  'monitor.finish': z.strictObject({}),
}

export interface MonitorResults {
  'monitor.offers': Offer[]
  'monitor.watch': null
  'monitor.remove': null
  'monitor.limit': null
  'monitor.saveTrip': null
  'monitor.clear': null
  'monitor.record': null
  'monitor.finish': null
}

/** What can be watched on a device: its stream's channels, or the readings that can be polled. */
export interface Offer {
  device: string
  streams: boolean
  channels: { name: string; unit: string; usual: boolean }[]
}

export interface Poll {
  operations: string[]
  every: string
}

/** The first sample outside a limit. */
export interface Breach {
  limit: string
  /** Null for an overload. */
  value: number | null
  at: string
  tripped: boolean
}

export interface WatchedChannel extends Channel {
  /** Whether breaking the limit runs the safe lists. */
  trips: boolean
  breach: Breach | null
  /** The newest usable sample. */
  latest: { value: number; at: string } | null
  /** Whether that sample is too old to stand for the present. */
  stale: boolean
}

export interface WatchView {
  device: string
  /** What `series.view` knows its history by. */
  source: string
  poll: Poll | null
  channels: WatchedChannel[]
  /** Why the device is not delivering. */
  trouble: string | null
  /** Why it is no longer watched. Its history stays. */
  ended: string | null
}

export interface RecordingView {
  status: 'recording' | 'saving' | 'ended'
  startedAt: string
  /** Why it ended by itself, as on a full disk. Stop and its like need no telling. */
  unasked: string | null
  /** Its E record, once that is written. */
  evidence: string | null
  /** Why the record could not be written. It is tried again when the workspace is next opened. */
  failure: Failure | null
}

export interface MonitorView {
  watches: WatchView[]
  /** The recording under way, or the last one. */
  recording: RecordingView | null
}
