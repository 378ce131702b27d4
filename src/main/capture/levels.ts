// A capture's summary: blocks of frames, and above them levels of nodes that each stand for eight of the level below.
import { addCell, addSamples, CELL } from './summary'

/** A node's own numbers, which come before its cells. A block is a node of level 0. */
export const [FIRST_TIME, LAST_TIME, ROWS, START, END, SKIP, BATCHES] = [0, 1, 2, 3, 4, 5, 6]
export const NODE_HEAD = 7
export const FAN = 8
export const PAGE_NODES = 256

const BLOCK_ROWS = 256
/** Slow signals come a few rows to a batch, and reading a batch has a cost of its own. */
const BLOCK_BATCHES = 4

/** How many numbers a node has. */
export const widthOf = (channels: number): number => NODE_HEAD + CELL * channels

/** The last block may still grow, so it is in no higher node and in no full page. */
export const fullPages = (blocks: number, level: number): number =>
  Math.floor(Math.max(0, blocks - 1) / (PAGE_NODES * FAN ** level))

/** For each level, how many nodes follow its full pages. */
export function openNodes(blocks: number): number[] {
  const counts: number[] = []
  for (let nodes = blocks; nodes > 0; nodes = Math.floor((blocks - 1) / FAN ** counts.length))
    counts.push(nodes - PAGE_NODES * fullPages(blocks, counts.length))
  return counts
}

/** Where the full pages are kept. They are put in the order in which they fill, and never change. */
export interface Pages {
  put(level: number, index: number, page: Float64Array): Promise<void>
  /** Nothing if it has been forgotten. */
  get(level: number, index: number): Promise<Float64Array | undefined>
}

export class MemoryPages implements Pages {
  private readonly levels: Map<number, Float64Array>[] = []

  async put(level: number, index: number, page: Float64Array): Promise<void> {
    const pages = (this.levels[level] ??= new Map())
    pages.set(index, page)
  }

  async get(level: number, index: number): Promise<Float64Array | undefined> {
    return this.levels[level]?.get(index)
  }

  forgetBefore(block: number): void {
    for (const [level, pages] of this.levels.entries())
      for (let index = fullPages(block, level) - 1; pages.delete(index);) index--
  }
}

/**
 * The minimum, maximum and moments of each stretch of up to 256 frames, and where in the stream those frames are:
 * they begin `SKIP` rows into the batches that lie between the offsets `START` and `END`. No block spans a gap.
 * Only one page of each level is in memory.
 */
export class Levels {
  readonly width: number
  /** The number of blocks. */
  length = 0
  /** The first block that has not been forgotten, and its first time. */
  first = { block: 0, time: 0 }
  /** The page that each level is filling. */
  private open: Float64Array[] = []
  private readonly unsaved: { level: number; index: number; page: Float64Array }[] = []

  constructor(
    readonly channels: number,
    private readonly gapS: number,
    private readonly pages: Pages,
  ) {
    this.width = widthOf(channels)
  }

  /** The last block's numbers, not copied. There must be one. */
  get last(): Float64Array {
    return this.openNode(0, this.length - 1)
  }

  /** Takes in a batch that lies between two offsets of the stream. */
  add(time: Float64Array, columns: Float64Array[], count: number, start: number, end: number): void {
    for (let from = 0; from < count;) {
      const goesOn = from === 0 && this.hasRoom(count, time[0] as number)
      const block = goesOn ? this.last : this.begin([time[from] as number, 0, 0, start, 0, from, 0])
      const most = Math.min(count, from + BLOCK_ROWS)
      let to = from + 1
      if ((time[most - 1] as number) - (time[from] as number) <= this.gapS) to = most
      while (to < most && (time[to] as number) - (time[to - 1] as number) <= this.gapS) to++
      block[LAST_TIME] = time[to - 1] as number
      block[ROWS] = (block[ROWS] as number) + to - from
      block[END] = end
      block[BATCHES] = (block[BATCHES] as number) + 1
      for (let channel = 0; channel < columns.length; channel++)
        addSamples(block, NODE_HEAD + CELL * channel, columns[channel] as Float64Array, from, to)
      from = to
    }
  }

  /** Takes in blocks that are made already. */
  addBlocks(numbers: Float64Array): void {
    for (let at = 0; at < numbers.length; at += this.width) this.begin(numbers.subarray(at, at + this.width))
  }

  /** Hands over the pages that have filled. Calls must not overlap. */
  async save(): Promise<void> {
    for (let next; (next = this.unsaved[0]); this.unsaved.shift())
      await this.pages.put(next.level, next.index, next.page)
  }

  async page(level: number, index: number): Promise<Float64Array | undefined> {
    if (index === fullPages(this.length, level)) return this.open[level]
    const unsaved = this.unsaved.find((each) => each.level === level && each.index === index)
    return unsaved?.page ?? this.pages.get(level, index)
  }

  /** The nodes that follow the full pages, lowest level first. */
  rest(): Float64Array[] {
    return openNodes(this.length).map((nodes, level) => this.openPage(level).subarray(0, nodes * this.width))
  }

  /** Stands for a saved summary, given its `rest` and the time of its first frame. Nothing can be added then. */
  restore(blocks: number, rest: Float64Array, time: number): void {
    let at = 0
    this.open = openNodes(blocks).map((nodes) => rest.subarray(at, (at += nodes * this.width)))
    this.length = blocks
    this.first = { block: 0, time }
  }

  private hasRoom(rows: number, time: number): boolean {
    if (this.length === this.first.block) return false
    const { last } = this
    return (
      (last[ROWS] as number) + rows <= BLOCK_ROWS &&
      (last[BATCHES] as number) < BLOCK_BATCHES &&
      time - (last[LAST_TIME] as number) <= this.gapS
    )
  }

  private begin(numbers: ArrayLike<number>): Float64Array {
    if (this.length === this.first.block) this.first = { block: this.length, time: numbers[FIRST_TIME] as number }
    for (let [level, nodes] = [0, this.length]; nodes > 0 && nodes % FAN === 0; level++, nodes /= FAN) {
      this.gather(level, nodes - FAN)
      if (nodes % PAGE_NODES > 0) continue
      this.unsaved.push({ level, index: nodes / PAGE_NODES - 1, page: this.openPage(level) })
      this.open[level] = new Float64Array(PAGE_NODES * this.width)
    }
    const block = this.openNode(0, this.length++)
    block.set(numbers)
    return block
  }

  /** Makes the node above the eight that begin at `first`. */
  private gather(level: number, first: number): void {
    const { width } = this
    const [page, above] = [this.openPage(level), this.openNode(level + 1, first / FAN)]
    above.set(this.openNode(level, first))
    for (let node = first + 1; node < first + FAN; node++) {
      const at = (node % PAGE_NODES) * width
      above[LAST_TIME] = page[at + LAST_TIME] as number
      above[END] = page[at + END] as number
      above[ROWS] = (above[ROWS] as number) + (page[at + ROWS] as number)
      for (let cell = NODE_HEAD; cell < width; cell += CELL) addCell(above, cell, page, at + cell)
    }
    above[BATCHES] = 0
  }

  private openPage(level: number): Float64Array {
    return (this.open[level] ??= new Float64Array(PAGE_NODES * this.width))
  }

  private openNode(level: number, node: number): Float64Array {
    const at = (node % PAGE_NODES) * this.width
    return this.openPage(level).subarray(at, at + this.width)
  }
}
