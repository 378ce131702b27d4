import { setImmediate } from 'node:timers/promises'
import type { Trace } from '../../shared/model/capture'
import type { Frames } from '../instruments/frames'
import { FIRST_TIME, LAST_TIME, NODE_HEAD } from './levels'
import type { Snapshot } from './snapshot'
import { addCell, addSamples, CELL, COUNT, isUsable, MAX, MIN, statisticsOf } from './summary'

/** A few milliseconds of work. Frames are plotted in such slices, so that Stop does not wait for a chart. */
const SLICE_SAMPLES = 131_072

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

  /** It runs for every node in view, so it allocates nothing. */
  node(page: Float64Array, head: number, channel: number): void {
    const at = head + NODE_HEAD + CELL * channel
    const min = page[at + MIN] as number
    const max = page[at + MAX] as number
    addCell(this.cell, 0, page, at)
    if (page[at + COUNT]) this.stretch(page[head + FIRST_TIME] as number, page[head + LAST_TIME] as number, min, max)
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
  summary: Snapshot
  channels: number
  gapS: number
  /** The frames of the blocks from `first` up to `end`. */
  read(first: number, end: number): Promise<Frames[]>
  /** Frames that are in no block yet. */
  tail: Frames | null
}

/**
 * A span's traces. Where a block is under three columns wide, summaries stand for all but the two at the edges: the
 * highest nodes that are no wider than half a column. So the work does not grow with the span, a gap that is wider than
 * that is never inside a node, and a spike, which is its node's maximum, shows at every zoom.
 */
export async function tracesOf(
  { summary, channels, gapS, read, tail }: Viewable,
  from: number,
  to: number,
  columns: number,
): Promise<Trace[]> {
  const plotters = Array.from({ length: channels }, () => new Plotter(from, columns / (to - from || 1), gapS))
  const plot = ({ count, time, columns: values }: Frames): void => {
    const [start, end] = [firstIndex(time, count, (at) => at >= from), firstIndex(time, count, (at) => at > to)]
    for (const [channel, plotter] of plotters.entries()) {
      const samples = values[channel] as Float64Array
      addSamples(plotter.cell, 0, samples, start, end)
      plotter.samples(time, samples, start, end)
    }
  }
  const { first, end } = await summary.blocksIn(from, to)
  if (end - first > Math.max(columns / 3, 2)) {
    const [before, after] = await Promise.all([read(first, first + 1), read(end - 1, end)])
    const widestS = (to - from) / columns / 2
    before.forEach(plot)
    await summary.walk(
      first + 1,
      end - 1,
      (page, at) => (page[at + LAST_TIME] as number) - (page[at + FIRST_TIME] as number) > widestS,
      (page, at) => plotters.forEach((plotter, channel) => plotter.node(page, at, channel)),
    )
    after.forEach(plot)
  } else if (end > first) {
    let cells = 0
    for (const frames of await read(first, end)) {
      plot(frames)
      cells += frames.count * plotters.length
      if (cells < SLICE_SAMPLES) continue
      cells = 0
      await setImmediate()
    }
  }
  if (tail) plot(tail)
  return plotters.map((plotter) => plotter.finish())
}
