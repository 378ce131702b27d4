import type { SeriesInfo, SeriesView } from '../../shared/model/capture'

/** Anything that can be charted. */
export interface Series {
  info(): SeriesInfo
  /** `columns` is the chart's width in pixels. */
  view(from: number, to: number, columns: number): Promise<SeriesView>
}
