import type { SeriesInfo, SeriesView } from '../../shared/model/capture'
import { decodeFrames, type Header } from './arrow'
import type { Frames } from '../instruments/frames'
import type { Series } from './series'
import type { Shelf } from './shelf'
import { END, FIRST_TIME, LAST_TIME, ROWS, SKIP, START, Summary } from './summary'
import { tracesOf } from './view'

export interface Counts {
  frames: number
  rejected: number
  gaps: number
}

/** An Arrow stream with its summary. */
export class StoredSeries implements Series {
  readonly summary: Summary
  readonly counts: Counts = { frames: 0, rejected: 0, gaps: 0 }

  constructor(
    readonly header: Header,
    protected readonly schema: Uint8Array,
    protected readonly shelf: Pick<Shelf, 'read'>,
  ) {
    this.summary = new Summary(header.channels.length, header.gapS)
  }

  info(): SeriesInfo {
    const { summary } = this
    const tail = this.tail()
    const stored = summary.length > summary.first
    const from = stored ? summary.get(summary.first, FIRST_TIME) : (tail?.time[0] ?? 0)
    const to = tail?.time.at(-1) ?? (stored ? summary.get(summary.length - 1, LAST_TIME) : 0)
    return { ...this.header, ...this.counts, from, to }
  }

  async view(from: number, to: number, columns: number): Promise<SeriesView> {
    const info = this.info()
    const viewable = { summary: this.summary, gapS: info.gapS, read: this.read.bind(this), tail: this.tail() }
    return { info, traces: await tracesOf(viewable, from, to, columns) }
  }

  /** The frames of the blocks from `first` up to `end`. */
  async read(first: number, end: number): Promise<Frames[]> {
    const { summary } = this
    let skip = summary.get(first, SKIP)
    let left = 0
    for (let block = first; block < end; block++) left += summary.get(block, ROWS)
    const bytes = await this.shelf.read(summary.get(first, START), summary.get(end - 1, END))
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
