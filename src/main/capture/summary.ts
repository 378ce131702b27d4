import type { Statistics } from '../../shared/model/capture'
import { OVERLOAD } from '../instruments/reply'

/** What is kept of each channel over a stretch of frames: these five numbers, in this order. */
export const CELL = 5
export const [COUNT, MIN, MAX, MEAN, SQUARES] = [0, 1, 2, 3, 4]

export const isUsable = (value: number): boolean => Math.abs(value) < OVERLOAD

/** Adds one cell into another, by Chan's formula, which keeps a small spread on a large mean. */
export function mergeCell(
  into: Float64Array,
  at: number,
  count: number,
  min: number,
  max: number,
  mean: number,
  squares: number,
): void {
  if (count === 0) return
  const had = into[at + COUNT] ?? 0
  const shift = mean - (into[at + MEAN] ?? 0)
  const total = had + count
  into[at + MIN] = had ? Math.min(into[at + MIN] ?? min, min) : min
  into[at + MAX] = had ? Math.max(into[at + MAX] ?? max, max) : max
  into[at + MEAN] = (into[at + MEAN] ?? 0) + (shift * count) / total
  into[at + SQUARES] = (into[at + SQUARES] ?? 0) + squares + (shift * shift * had * count) / total
  into[at + COUNT] = total
}

/** Adds the usable samples of `values[from..to)` into a cell. */
export function addSamples(into: Float64Array, at: number, values: Float64Array, from: number, to: number): void {
  let count = 0
  let min = Infinity
  let max = -Infinity
  let origin = 0
  let sum = 0
  let squares = 0
  for (let index = from; index < to; index++) {
    const value = values[index] as number
    if (!(Math.abs(value) < OVERLOAD)) continue
    if (count++ === 0) origin = value
    if (value < min) min = value
    if (value > max) max = value
    sum += value - origin
    squares += (value - origin) ** 2
  }
  mergeCell(into, at, count, min, max, origin + sum / count, Math.max(0, squares - (sum * sum) / count))
}

export function statisticsOf([count = 0, min = 0, max = 0, mean = 0, squares = 0]: Float64Array): Statistics | null {
  return count ? { count, min, max, mean, sd: count > 1 ? Math.sqrt(squares / (count - 1)) : 0 } : null
}

/** A block's own numbers, which come before its cells. */
export const [FIRST_TIME, LAST_TIME, ROWS, START, END, SKIP, BATCHES] = [0, 1, 2, 3, 4, 5, 6]
export const BLOCK_HEAD = 7

const BLOCK_ROWS = 256
/** Slow signals come a few rows to a batch, and reading a batch has a cost of its own. */
const BLOCK_BATCHES = 4
const PAGE_BLOCKS = 1024

/**
 * The minimum, maximum and moments of each stretch of up to 256 frames, and where in the stream those frames are:
 * they begin `SKIP` rows into the batches that lie between the offsets `START` and `END`. No block spans a gap.
 */
export class Summary {
  readonly width: number
  length = 0
  /** The first block that has not been forgotten. */
  first = 0
  private readonly pages: (Float64Array | null)[] = []

  constructor(
    readonly channels: number,
    private readonly gapS: number,
  ) {
    this.width = BLOCK_HEAD + CELL * channels
  }

  page(block: number): Float64Array {
    return (this.pages[Math.floor(block / PAGE_BLOCKS)] ??= new Float64Array(PAGE_BLOCKS * this.width))
  }

  /** Where in its page a block begins. */
  offset(block: number): number {
    return (block % PAGE_BLOCKS) * this.width
  }

  get(block: number, field: number): number {
    return this.page(block)[this.offset(block) + field] as number
  }

  /** Takes in a batch that lies between two offsets of the stream. */
  add(time: Float64Array, columns: Float64Array[], count: number, start: number, end: number): void {
    for (let from = 0; from < count;) {
      const last = this.length - 1
      const goesOn =
        from === 0 &&
        last >= this.first &&
        this.get(last, ROWS) + count <= BLOCK_ROWS &&
        this.get(last, BATCHES) < BLOCK_BATCHES &&
        (time[0] as number) - this.get(last, LAST_TIME) <= this.gapS
      const block = goesOn ? last : this.length++
      const [page, at] = [this.page(block), this.offset(block)]
      if (!goesOn) page.set([time[from] as number, 0, 0, start, 0, from, 0], at)
      const most = Math.min(count, from + BLOCK_ROWS)
      let to = from + 1
      while (to < most && (time[to] as number) - (time[to - 1] as number) <= this.gapS) to++
      page[at + LAST_TIME] = time[to - 1] as number
      page[at + ROWS] = this.get(block, ROWS) + to - from
      page[at + END] = end
      page[at + BATCHES] = this.get(block, BATCHES) + 1
      for (const [channel, values] of columns.entries())
        addSamples(page, at + BLOCK_HEAD + CELL * channel, values, from, to)
      from = to
    }
  }

  /** The first block whose field is past a value, where the field never falls. */
  search(field: number, isPast: (value: number) => boolean): number {
    let [low, high] = [this.first, this.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (isPast(this.get(middle, field))) high = middle
      else low = middle + 1
    }
    return low
  }

  forgetBefore(offset: number): void {
    this.first = this.search(START, (start) => start >= offset)
    this.pages.fill(null, 0, Math.floor(this.first / PAGE_BLOCKS))
  }

  /** All the blocks' numbers, a page at a time. */
  save(): Float64Array[] {
    return this.pages.flatMap(
      (page, index) => page?.subarray(0, Math.min(PAGE_BLOCKS, this.length - index * PAGE_BLOCKS) * this.width) ?? [],
    )
  }

  /** Whole pages are views of the numbers, not copies. */
  load(numbers: Float64Array): void {
    this.length = numbers.length / this.width
    for (let block = 0; block < this.length; block += PAGE_BLOCKS) {
      const page = numbers.subarray(block * this.width, (block + PAGE_BLOCKS) * this.width)
      if (block + PAGE_BLOCKS <= this.length) this.pages[block / PAGE_BLOCKS] = page
      else this.page(block).set(page)
    }
  }
}
