import type { SeriesInfo, SeriesView } from '../../shared/model/capture'

/** Frames that arrived together: a time for each, and a column for each channel. NaN is a missing reading. */
export interface Frames {
  count: number
  time: Float64Array
  columns: Float64Array[]
}

/** Anything that can be charted. */
export interface Series {
  info(): SeriesInfo
  /** `columns` is the chart's width in pixels. */
  view(from: number, to: number, columns: number): Promise<SeriesView>
}
