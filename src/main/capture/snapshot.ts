import { setImmediate } from 'node:timers/promises'
import { END, FAN, FIRST_TIME, LAST_TIME, type Levels, PAGE_NODES, ROWS, SKIP, START } from './levels'

/** About a millisecond of work. A long walk is made in such slices, so that Stop does not wait for a chart. */
const SLICE_NUMBERS = 200_000

/** Is given the page that holds a node, and where in it the node begins. */
type OfNode<T> = (page: Float64Array, at: number) => T

/** Where some frames are: `rows` of them, `skip` rows into the batches between two offsets of the stream. */
export interface Extent {
  start: number
  end: number
  skip: number
  rows: number
}

/** A summary as it stood at one moment, whatever is added while its pages are being read. */
export class Snapshot {
  readonly first: number
  readonly length: number
  private readonly last: Float64Array
  /** The page of each level that was last used. */
  private readonly held: { index: number; page: Float64Array | undefined }[] = []

  constructor(private readonly levels: Levels) {
    this.first = levels.first.block
    this.length = levels.length
    this.last = levels.length ? levels.last.slice() : new Float64Array(0)
  }

  /**
   * Gives `take` the fewest nodes that stand for the blocks from `first` up to `end`, in order. In place of one that
   * `opens`, it gives those below. It ends early if `take` says so, and gives the block that it had come to.
   */
  async walk(first: number, end: number, opens: OfNode<boolean>, take: OfNode<boolean | void>): Promise<number> {
    const { width } = this.levels
    const settled = Math.min(end, this.length - 1)
    let [block, numbers] = [first, 0]
    while (block < settled) {
      let [level, size] = [0, 1]
      for (; block % (size * FAN) === 0 && block + size * FAN <= settled; size *= FAN) level++
      for (; ; level--, size /= FAN) {
        const index = Math.floor(block / size / PAGE_NODES)
        let held = this.held[level]
        if (held?.index !== index) held = this.held[level] = { index, page: await this.levels.page(level, index) }
        const at = ((block / size) % PAGE_NODES) * width
        if (level > 0 && (!held.page || opens(held.page, at))) continue
        if (held.page && take(held.page, at)) return block
        break
      }
      block += size
      numbers += width
      if (numbers < SLICE_NUMBERS) continue
      numbers = 0
      await setImmediate()
    }
    return block < end && take(this.last, 0) ? block : end
  }

  /** The blocks that have a frame between two times. */
  async blocksIn(from: number, to: number): Promise<{ first: number; end: number }> {
    const reaches: OfNode<boolean> = (page, at) => (page[at + LAST_TIME] as number) >= from
    const first = await this.walk(this.first, this.length, reaches, reaches)
    const passes: OfNode<boolean> = (page, at) => (page[at + LAST_TIME] as number) > to
    return {
      first,
      end: await this.walk(first, this.length, passes, (page, at) => (page[at + FIRST_TIME] as number) > to),
    }
  }

  /** The first block that lies wholly after an offset of the stream, and its first time. */
  async firstAfter(offset: number): Promise<{ block: number; time: number }> {
    let time = 0
    const passes: OfNode<boolean> = (page, at) => (page[at + END] as number) > offset
    const block = await this.walk(this.first, this.length, passes, (page, at) => {
      time = page[at + FIRST_TIME] as number
      return (page[at + START] as number) >= offset
    })
    return { block, time }
  }

  async extentOf(first: number, end: number): Promise<Extent> {
    const extent = { start: 0, end: 0, skip: 0, rows: 0 }
    const add: OfNode<void> = (page, at) => {
      if (extent.rows === 0) Object.assign(extent, { start: page[at + START], skip: page[at + SKIP] })
      extent.end = page[at + END] as number
      extent.rows += page[at + ROWS] as number
    }
    await this.walk(first, end, () => false, add)
    return extent
  }
}
