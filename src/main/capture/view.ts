import { setImmediate } from 'node:timers/promises'
import type { Trace } from '../../shared/model/capture'
import type { Frames } from '../instruments/frames'
import {
  addSamples,
  BLOCK_HEAD,
  CELL,
  COUNT,
  FIRST_TIME,
  isUsable,
  LAST_TIME,
  MAX,
  MEAN,
  mergeCell,
  MIN,
  SQUARES,
  statisticsOf,
  type Summary,
} from './summary'

/** About a millisecond of work. A long span is plotted in such slices, so that Stop does not wait for a chart. */
const SLICE_CELLS = 32_768

/** Builds one channel's trace from samples and block summaries, given in order of time. */
class Plotter {
  readonly cell = new Float64Array(CELL)
  private readonly time: number[] = []
  private readonly value: (number | null)[] = []
  private column = NaN
  private low = 0
  private lowTime = 0
  private high = 0
  private highTime = 0
  private last = NaN
  private broken = false

  constructor(
    private readonly from: number,
    private readonly columnsPerS: number,
    private readonly gapS: number,
  ) {}

  samples(time: Float64Array, values: Float64Array, from: number, to: number): void {
    for (let index = from; index < to; index++) {
      const value = values[index] as number
      const at = time[index] as number
      if (isUsable(value)) this.stretch(at, at, value, value)
      else this.broken = true
    }
  }

  blocks(summary: Summary, channel: number, first: number, end: number): void {
    for (let block = first; block < end; block++) {
      const head = summary.offset(block)
      this.block(summary.page(block), head, head + BLOCK_HEAD + CELL * channel)
    }
  }

  /** It runs for every block in view, so it allocates nothing. */
  private block(page: Float64Array, head: number, at: number): void {
    const count = page[at + COUNT] as number
    const min = page[at + MIN] as number
    const max = page[at + MAX] as number
    mergeCell(this.cell, 0, count, min, max, page[at + MEAN] as number, page[at + SQUARES] as number)
    if (count) this.stretch(page[head + FIRST_TIME] as number, page[head + LAST_TIME] as number, min, max)
    else this.broken = true
  }

  finish(): Trace {
    this.flush()
    return { time: this.time, value: this.value, statistics: statisticsOf(this.cell) }
  }

  private stretch(start: number, end: number, min: number, max: number): void {
    const column = Math.floor((start - this.from) * this.columnsPerS)
    if (column !== this.column) {
      this.flush()
      if (this.time.length && (this.broken || start - this.last > this.gapS)) this.point((start + this.last) / 2, null)
      this.column = column
      this.low = Infinity
      this.high = -Infinity
    }
    if (min < this.low) {
      this.low = min
      this.lowTime = start
    }
    if (max > this.high) {
      this.high = max
      this.highTime = end
    }
    this.last = end
    this.broken = false
  }

  private flush(): void {
    if (Number.isNaN(this.column)) return
    const { low, lowTime, high, highTime } = this
    if (lowTime <= highTime) this.point(lowTime, low)
    if (lowTime !== highTime || low !== high) this.point(highTime, high)
    if (lowTime > highTime) this.point(lowTime, low)
    this.column = NaN
  }

  private point(time: number, value: number | null): void {
    this.time.push(time)
    this.value.push(value)
  }
}

function firstIndex(time: Float64Array, count: number, isPast: (at: number) => boolean): number {
  let [low, high] = [0, count]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (isPast(time[middle] as number)) high = middle
    else low = middle + 1
  }
  return low
}

export interface Viewable {
  summary: Summary
  gapS: number
  /** The frames of the blocks from `first` up to `end`. */
  read(first: number, end: number): Promise<Frames[]>
  /** Frames that are in no block yet. */
  tail: Frames | null
}

/**
 * A span's traces. Where a block is under three columns wide, summaries stand for all but the two at the edges, so
 * little is read however long the span; a spike is its block's maximum, and so shows at every zoom.
 */
export async function tracesOf(
  { summary, gapS, read, tail }: Viewable,
  from: number,
  to: number,
  columns: number,
): Promise<Trace[]> {
  const plotters = Array.from({ length: summary.channels }, () => new Plotter(from, columns / (to - from || 1), gapS))
  const plot = ({ count, time, columns: values }: Frames): void => {
    const [start, end] = [firstIndex(time, count, (at) => at >= from), firstIndex(time, count, (at) => at > to)]
    for (const [channel, plotter] of plotters.entries()) {
      const samples = values[channel] as Float64Array
      addSamples(plotter.cell, 0, samples, start, end)
      plotter.samples(time, samples, start, end)
    }
  }
  const first = summary.search(LAST_TIME, (at) => at >= from)
  const end = summary.search(FIRST_TIME, (at) => at > to)
  if (end - first > Math.max(columns / 3, 2)) {
    const [before, after] = await Promise.all([read(first, first + 1), read(end - 1, end)])
    before.forEach(plot)
    const slice = Math.ceil(SLICE_CELLS / plotters.length)
    for (let block = first + 1; block < end - 1; block += slice) {
      if (block > first + 1) await setImmediate()
      for (const [channel, plotter] of plotters.entries())
        plotter.blocks(summary, channel, Math.max(block, summary.first), Math.min(block + slice, end - 1))
    }
    after.forEach(plot)
  } else if (end > first) {
    let cells = 0
    for (const frames of await read(first, end)) {
      plot(frames)
      cells += frames.count * plotters.length
      if (cells < 4 * SLICE_CELLS) continue
      cells = 0
      await setImmediate()
    }
  }
  if (tail) plot(tail)
  return plotters.map((plotter) => plotter.finish())
}
