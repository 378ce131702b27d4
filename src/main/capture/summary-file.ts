// A summary on disk. Both versions begin with a line of JSON and a zero byte, and go on with 64-bit floats.
// Version 1 has only the blocks. Version 2 pads its head, then has the full pages as they filled, and then the rest.
import { type FileHandle, open, stat } from 'node:fs/promises'
import { z } from 'zod'
import { FAN, FIRST_TIME, fullPages, type Levels, openNodes, PAGE_NODES, type Pages, widthOf } from './levels'
import { readRange, type Shelf, writeWhole } from './shelf'
import type { Counts } from './stored'

const HEAD_BYTES = 256
const CACHE_BYTES = 4 * 2 ** 20
/** How many blocks of a version 1 summary are read at a time. */
const PART_BLOCKS = 16 * PAGE_NODES

const count = z.int().nonnegative()
const headSchema = z.object({
  version: z.literal([1, 2]),
  bytes: count,
  blocks: count,
  frames: count,
  rejected: count,
  gaps: count,
})

/** The floats lie from `start` up to `end`. */
export interface Head {
  version: 1 | 2
  blocks: number
  counts: Counts
  start: number
  end: number
}

export const summaryFileOf = (file: string): string => `${file.replace(/\.arrows$/i, '')}.summary`

const nodeBytes = (channels: number): number => widthOf(channels) * Float64Array.BYTES_PER_ELEMENT
const toBytes = (numbers: Float64Array): Uint8Array =>
  new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength)

/** How many pages of all levels are full at so many blocks. */
const pagesAt = (blocks: number): number =>
  openNodes(blocks).reduce((sum, _, level) => sum + fullPages(blocks, level), 0)

/** How many pages filled before this one. Of those that fill together, the lower level goes first. */
const placeOf = (level: number, index: number): number => pagesAt((index + 1) * PAGE_NODES * FAN ** level) + level

async function readNumbers(shelf: Pick<Shelf, 'read'>, start: number, end: number): Promise<Float64Array> {
  const { buffer, byteOffset, length } = await shelf.read(start, end)
  if (length < end - start) throw new Error("The capture's summary was cut short while it was open.")
  return new Float64Array(buffer, byteOffset, length / Float64Array.BYTES_PER_ELEMENT)
}

/** Pages in a file, from the offset `start`. The ones that were last read stay in memory. */
export class ShelvedPages implements Pages {
  private readonly cache = new Map<number, Float64Array>()
  private readonly pageBytes: number

  constructor(
    private readonly shelf: Pick<Shelf, 'read'> & Partial<Pick<Shelf, 'append'>>,
    channels: number,
    private readonly start: number = HEAD_BYTES,
  ) {
    this.pageBytes = PAGE_NODES * nodeBytes(channels)
  }

  async put(_level: number, _index: number, page: Float64Array): Promise<void> {
    if (!this.shelf.append) throw new Error('A saved summary cannot be added to.')
    await this.shelf.append([toBytes(page)])
  }

  async get(level: number, index: number): Promise<Float64Array> {
    const { cache, pageBytes } = this
    const start = this.start + placeOf(level, index) * pageBytes
    const page = cache.get(start) ?? (await readNumbers(this.shelf, start, start + pageBytes))
    cache.delete(start)
    cache.set(start, page)
    for (const oldest of cache.keys()) {
      if (cache.size * pageBytes <= CACHE_BYTES) break
      cache.delete(oldest)
    }
    return page
  }
}

/** A capture's summary while it is written. Its head comes last, so one that a kill cut short is never used. */
export class SummaryFile {
  private handle: FileHandle | null = null
  private size = HEAD_BYTES

  constructor(private readonly capture: string) {}

  async append(parts: Uint8Array[]): Promise<void> {
    this.size += await writeWhole(await this.opened(), parts, this.size)
  }

  read(start: number, end: number): Promise<Uint8Array> {
    return readRange(summaryFileOf(this.capture), start, end)
  }

  async finish(levels: Levels, counts: Counts): Promise<void> {
    try {
      const head = Buffer.alloc(HEAD_BYTES)
      const bytes = (await stat(this.capture)).size
      head.write(`${JSON.stringify({ version: 2, bytes, blocks: levels.length, ...counts })}\n`)
      await levels.save()
      if (levels.length) await this.append(levels.rest().map(toBytes))
      await writeWhole(await this.opened(), [head], 0)
    } finally {
      await this.close()
    }
  }

  async close(): Promise<void> {
    await this.handle?.close()
  }

  private async opened(): Promise<FileHandle> {
    return (this.handle ??= await open(summaryFileOf(this.capture), 'w'))
  }
}

/** Null unless the summary is there, and is of the stream as it is now. */
export async function headOf(capture: string): Promise<Head | null> {
  try {
    const file = summaryFileOf(capture)
    const text = Buffer.from(await readRange(file, 0, HEAD_BYTES))
    const zero = text.indexOf(0)
    const { version, bytes, blocks, ...counts } = headSchema.parse(JSON.parse(text.toString('utf8', 0, zero)))
    const [stream, { size: end }] = await Promise.all([stat(capture), stat(file)])
    return bytes === stream.size ? { version, blocks, counts, start: version === 1 ? zero + 1 : HEAD_BYTES, end } : null
  } catch {
    return null
  }
}

/** Whether a summary has the size that its head calls for. */
export function isWhole({ version, blocks, start, end }: Head, channels: number): boolean {
  const nodes =
    version === 1 ? blocks : openNodes(blocks).reduce((sum, open) => sum + open, pagesAt(blocks) * PAGE_NODES)
  return end - start === nodes * nodeBytes(channels)
}

/** Of version 2 it reads only what follows the full pages. Version 1 is read through, to make the levels that it lacks. */
export async function loadSummary(file: Pick<Shelf, 'read'>, head: Head, levels: Levels): Promise<void> {
  const { version, blocks, start, end } = head
  const bytes = nodeBytes(levels.channels)
  if (blocks === 0) return
  if (version === 2) {
    const rest = await readNumbers(file, start + pagesAt(blocks) * PAGE_NODES * bytes, end)
    return levels.restore(blocks, rest, (await readNumbers(file, start, start + bytes))[FIRST_TIME] as number)
  }
  for (let at = start; at < end; at += PART_BLOCKS * bytes) {
    levels.addBlocks(await readNumbers(file, at, Math.min(end, at + PART_BLOCKS * bytes)))
    await levels.save()
  }
}
