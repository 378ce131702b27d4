import type { SeriesInfo, SeriesView } from '../../shared/model/capture'
import { decodeFrames, type Header } from './arrow'
import type { Frames } from '../instruments/frames'
import { LAST_TIME, Levels, type Pages } from './levels'
import type { Series } from './series'
import type { Shelf } from './shelf'
import { Snapshot } from './snapshot'
import { tracesOf } from './view'

export interface Counts {
  frames: number
  rejected: number
  gaps: number
}

/** An Arrow stream with its summary. */
export class StoredSeries implements Series {
  readonly summary: Levels
  readonly counts: Counts = { frames: 0, rejected: 0, gaps: 0 }

  constructor(
    readonly header: Header,
    readonly schema: Uint8Array,
    protected readonly shelf: Pick<Shelf, 'read'>,
    pages: Pages,
  ) {
    this.summary = new Levels(header.channels.length, header.gapS, pages)
  }

  info(): SeriesInfo {
    const { summary } = this
    const tail = this.tail()
    const stored = summary.length > summary.first.block
    const from = stored ? summary.first.time : (tail?.time[0] ?? 0)
    const to = tail?.time.at(-1) ?? (stored ? (summary.last[LAST_TIME] as number) : 0)
    return { ...this.header, ...this.counts, from, to }
  }

  async view(from: number, to: number, columns: number): Promise<SeriesView> {
    const info = this.info()
    const summary = new Snapshot(this.summary)
    const read = (first: number, end: number): Promise<Frames[]> => this.read(first, end, summary)
    const viewable = { summary, channels: info.channels.length, gapS: info.gapS, read, tail: this.tail() }
    return { info, traces: await tracesOf(viewable, from, to, columns) }
  }

  /** The frames of the blocks from `first` up to `end`. */
  async read(first: number, end: number, summary: Snapshot = new Snapshot(this.summary)): Promise<Frames[]> {
    const extent = await summary.extentOf(first, end)
    let { skip, rows: left } = extent
    const bytes = await this.shelf.read(extent.start, extent.end)
    if (bytes.length === 0) return []
    return decodeFrames(this.schema, bytes).map(({ count: rows, time, columns }) => {
      const [start, count] = [skip, Math.min(rows - skip, left)]
      const cut = (values: Float64Array): Float64Array => values.subarray(start, start + count)
      skip = 0
      left -= count
      return { count, time: cut(time), columns: columns.map(cut) }
    })
  }

  /** A copy of the frames that are not stored yet. */
  protected tail(): Frames | null {
    return null
  }
}
