import type { Band } from '../limit'

export interface Channel {
  name: string
  unit: string
  limit: Band | null
}

/** A capture, a live signal or an imported table. Its times are in seconds from its start. */
export interface SeriesInfo {
  channels: Channel[]
  /** Null for a table that does not say when it began. */
  startedAt: string | null
  /** The time of its first and last frames. A live signal forgets its oldest. */
  from: number
  to: number
  frames: number
  /** Lines or frames that could not be read. */
  rejected: number
  /** Silences longer than `gapS`. */
  gaps: number
  gapS: number
  /** What a table is charted against, where that is not time in seconds. Its "times" are then in this unit. */
  axis?: { name: string; unit: string }
  /** What was left out of a table or put in order, a sentence each. */
  notes?: string[]
}

/** Of the usable samples: overloads and missing readings are left out. */
export interface Statistics {
  count: number
  min: number
  max: number
  mean: number
  sd: number
}

export interface Trace {
  /** The samples, or where they are denser than the pixels, each column's least and greatest. A null is a gap. */
  time: number[]
  value: (number | null)[]
  /** Exact for the span. Null when it holds no usable sample. */
  statistics: Statistics | null
}

/** A span of a series, fit to draw. */
export interface SeriesView {
  info: SeriesInfo
  /** One for each of `info.channels`. */
  traces: Trace[]
}

/** A capture that a step is taking, or has taken. */
export interface CaptureRef {
  /** What `series.view` knows it by: its path from the workspace's root. */
  source: string
  /** The names of the devices that it reads. */
  devices?: string[]
  /** For a capture inside a sweep or a repeat, how many passes its one file holds. */
  passes?: number
  /** For a scope's trace, whose time counts from the trigger: its channel, and its point in a sweep or a repeat. */
  trace?: string
  startedAt: string
  frames: number
  rejected: number
  gaps: number
}

export const isCapture = (file: string): boolean => /\.arrows$/i.test(file)
