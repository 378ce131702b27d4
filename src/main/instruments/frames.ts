/** Frames that arrived together: a time for each, and a column for each channel. NaN is a missing reading. */
export interface Frames {
  count: number
  time: Float64Array
  columns: Float64Array[]
}

/** Takes what a source delivers. Times are in seconds on `performance.now()`, and the arrays are reused after the call. */
export interface FrameSink {
  frames(frames: Frames): void
  rejected(count: number): void
}
