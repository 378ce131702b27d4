// Puts any number of frames in order of time: runs are sorted in memory, kept on disk, and merged.
import type { Frames } from '../../instruments/frames'
import { Scratch } from '../scratch'
import type { Sink } from './read'

const RUN_NUMBERS = 2 ** 20
/** How much of each run is held during the merge. */
const PAGE_NUMBERS = 2 ** 13
const OUT_ROWS = 8192
const BYTES = Float64Array.BYTES_PER_ELEMENT

/** In a log taken at a steady rate, a silence of this many periods is a gap. */
const GAP_PERIODS = 5
const STEADY_SHARE = 0.75
const SAMPLED_STEPS = 1000
/** More silences than this are the log's own rhythm. Each gap costs a block of the summary. */
const MAX_GAPS = 20_000

/** Rows in order, each its time and then its columns. Those after `page` are on disk, from `start` to `end`. */
interface Run {
  page: Float64Array
  at: number
  start: number
  end: number
}

const timeOf = (run: Run | undefined): number => run?.page[run.at] ?? Infinity

export class Sorter implements Sink {
  private scratch: Scratch | null = null
  private readonly runs: Run[] = []
  private rows = new Float64Array()
  private filled = 0
  private width = 1
  private periodS = 0
  private isSteady = true
  private silences = 0

  get isLong(): boolean {
    return this.scratch !== null
  }

  /** Readings taken now and then have no gaps to show. It is known once the merge has begun. */
  get gapS(): number {
    return this.periodS && this.isSteady && this.silences <= MAX_GAPS ? this.periodS * GAP_PERIODS : Number.MAX_VALUE
  }

  async add({ count, time, columns }: Frames): Promise<void> {
    const width = (this.width = columns.length + 1)
    const needed = this.filled + count * width
    if (needed > this.rows.length) {
      const grown = new Float64Array(needed * 2)
      grown.set(this.rows)
      this.rows = grown
    }
    const { rows, filled } = this
    for (const [index, values] of [time, ...columns].entries())
      for (let row = 0; row < count; row++) rows[filled + row * width + index] = values[row] as number
    this.filled = needed
    if (needed < RUN_NUMBERS) return
    const scratch = (this.scratch ??= await Scratch.open())
    const [start, run] = [scratch.size, this.endRun()]
    await scratch.append([new Uint8Array(run.buffer, 0, run.byteLength)])
    this.runs.push({ page: new Float64Array(), at: 0, start, end: scratch.size })
  }

  /** All the frames in order. Their arrays are used again. */
  async *merge(): AsyncGenerator<Frames> {
    const { width } = this
    const runs = [...this.runs, { page: this.endRun(), at: 0, start: 0, end: 0 }]
    for (const run of this.runs) await this.turn(run)
    const open = runs.filter(({ page }) => page.length).sort((a, b) => timeOf(a) - timeOf(b))
    const arrays = Array.from({ length: width }, () => new Float64Array(OUT_ROWS))
    const [time = new Float64Array(), ...columns] = arrays
    let count = 0
    for (let run; (run = open.shift());) {
      const [{ page }, until] = [run, timeOf(open[0])]
      for (; count < OUT_ROWS && run.at < page.length && (page[run.at] as number) <= until; count++)
        for (let index = 0; index < width; index++) (arrays[index] as Float64Array)[count] = page[run.at++] as number
      if (run.at === page.length && run.start < run.end) await this.turn(run)
      if (run.at < run.page.length) {
        const next = timeOf(run)
        open.splice(open.findLastIndex((other) => timeOf(other) < next) + 1, 0, run)
      }
      if (count < OUT_ROWS && open.length) continue
      yield { count, time, columns }
      count = 0
    }
  }

  async discard(): Promise<void> {
    await this.scratch?.discard()
  }

  private async turn(run: Run): Promise<void> {
    const end = Math.min(run.end, run.start + Math.ceil(PAGE_NUMBERS / this.width) * this.width * BYTES)
    const { buffer } = await (this.scratch as Scratch).read(run.start, end)
    Object.assign(run, { page: new Float64Array(buffer), at: 0, start: end })
  }

  private endRun(): Float64Array {
    const { width } = this
    const rows = this.rows.subarray(0, this.filled)
    this.filled = 0
    const times = new Float64Array(rows.length / width).map((_, row) => rows[row * width] as number)
    let sorted = rows
    if (times.some((time, row) => row > 0 && time < (times[row - 1] as number))) {
      const order = new Uint32Array(times.length).map((_, row) => row)
      order.sort((a, b) => (times[a] as number) - (times[b] as number) || a - b)
      sorted = rows.map((_, at) => rows[(order[Math.floor(at / width)] as number) * width + (at % width)] as number)
      times.sort()
    }
    this.measure(times)
    return sorted
  }

  private measure(times: Float64Array): void {
    const steps = times.subarray(1).map((time, row) => time - (times[row] as number))
    const stride = Math.ceil(steps.length / SAMPLED_STEPS)
    const sample = steps.filter((step, row) => row % stride === 0 && step > 0).sort()
    const period = sample[sample.length >> 1] ?? 0
    const near = sample.filter((step) => step > period / 2 && step < period * 2)
    this.periodS = Math.max(this.periodS, period)
    this.isSteady &&= near.length >= sample.length * STEADY_SHARE
    this.silences += steps.reduce((count, step) => count + Number(step > period * GAP_PERIODS), 0)
  }
}
