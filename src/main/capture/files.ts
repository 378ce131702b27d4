import { stat, truncate, writeFile } from 'node:fs/promises'
import { stringify } from 'csv-stringify/sync'
import { z } from 'zod'
import { append, move, openFile } from '../system/files'
import { bodyBytesOf, decodeFrames, decodeHeader, END_OF_STREAM, notACapture, PREFIX_BYTES, timeColumn } from './arrow'
import { readRange } from './shelf'
import { type Counts, StoredSeries } from './stored'

const MAX_MESSAGE_BYTES = 2 ** 28
const MAX_HEAD_BYTES = 1024
const CSV_BLOCKS = 64

const beside = (file: string, extension: string): string => file.replace(/\.arrows$/i, '') + extension
export const summaryFileOf = (file: string): string => beside(file, '.summary')
export const csvFileOf = (file: string): string => beside(file, '.csv')

/** A summary file is this as a line of JSON, then a zero byte, then the blocks as 64-bit floats. */
const summaryHead = z.object({
  version: z.literal(1),
  bytes: z.int(),
  blocks: z.int(),
  frames: z.int(),
  rejected: z.int(),
  gaps: z.int(),
})

export async function saveSummary(file: string, { summary, counts }: StoredSeries): Promise<void> {
  const head = { version: 1, bytes: (await stat(file)).size, blocks: summary.length, ...counts }
  const pages = summary.save().map((page) => new Uint8Array(page.buffer, page.byteOffset, page.byteLength))
  await writeFile(summaryFileOf(file), [`${JSON.stringify(head)}\n\0`, ...pages])
}

/** Null unless the summary is there, and is of the stream as it is now. */
async function headOf(file: string): Promise<{ counts: Counts; blocks: number; start: number; end: number } | null> {
  try {
    const bytes = Buffer.from(await readRange(summaryFileOf(file), 0, MAX_HEAD_BYTES))
    const start = bytes.indexOf(0) + 1
    const {
      bytes: size,
      blocks,
      frames,
      rejected,
      gaps,
    } = summaryHead.parse(JSON.parse(bytes.toString('utf8', 0, start - 1)))
    const [stream, summary] = await Promise.all([stat(file), stat(summaryFileOf(file))])
    return size === stream.size ? { counts: { frames, rejected, gaps }, blocks, start, end: summary.size } : null
  } catch {
    return null
  }
}

/** The counts of a capture that was closed, without the cost of opening it. */
export async function savedCounts(file: string): Promise<Counts | null> {
  return (await headOf(file))?.counts ?? null
}

async function loadSummary(file: string, { summary, counts }: StoredSeries): Promise<boolean> {
  const head = await headOf(file)
  if (!head || head.end - head.start !== head.blocks * summary.width * Float64Array.BYTES_PER_ELEMENT) return false
  summary.load(new Float64Array((await readRange(summaryFileOf(file), head.start, head.end)).buffer))
  Object.assign(counts, head.counts)
  return true
}

/** Each whole message of a stream. It ends quietly where the file does, as a killed capture's may in mid-batch. */
async function* messagesOf(file: string): AsyncGenerator<{ start: number; bytes: Buffer }, undefined> {
  const handle = await openFile(file)
  const take = async (start: number, length: number): Promise<Buffer | null> => {
    if (length > MAX_MESSAGE_BYTES) return null
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(length), 0, length, start)
    return bytesRead === length ? buffer : null
  }
  try {
    for (let start = 0; ;) {
      const prefix = await take(start, PREFIX_BYTES)
      const length = prefix?.readInt32LE(0) === -1 ? prefix.readInt32LE(4) : 0
      const header = length > 0 ? await take(start + PREFIX_BYTES, length) : null
      const bytes = header && (await take(start, PREFIX_BYTES + length + bodyBytesOf(header)))
      if (!bytes) return
      yield { start, bytes }
      start += bytes.length
    }
  } finally {
    await handle.close()
  }
}

async function load(file: string): Promise<{ series: StoredSeries; wholeBytes: number | null }> {
  const messages = messagesOf(file)
  try {
    const schema = (await messages.next()).value?.bytes
    if (!schema) throw notACapture()
    const series = new StoredSeries(decodeHeader(schema), schema, { read: (start, end) => readRange(file, start, end) })
    if (await loadSummary(file, series)) return { series, wholeBytes: null }
    let [wholeBytes, last] = [schema.length, Infinity]
    for await (const { start, bytes } of messages) {
      wholeBytes = start + bytes.length
      for (const { count, time, columns } of decodeFrames(schema, bytes)) {
        series.summary.add(time, columns, count, start, wholeBytes)
        series.counts.frames += count
        for (const at of time.subarray(0, count))
          [series.counts.gaps, last] = [series.counts.gaps + Number(at - last > series.header.gapS), at]
      }
    }
    return { series, wholeBytes }
  } finally {
    await messages.return(undefined)
  }
}

/** Opens a saved capture. Without its summary, as after a kill, the whole stream is read once. */
export async function openCapture(file: string): Promise<StoredSeries> {
  return (await load(file)).series
}

/** Ends a killed capture at its last whole batch, and gives it its summary. */
export async function repairCapture(file: string): Promise<StoredSeries> {
  const { series, wholeBytes } = await load(file)
  if (wholeBytes === null) return series
  await truncate(file, wholeBytes)
  await append(file, END_OF_STREAM)
  await saveSummary(file, series)
  return series
}

/** Writes a capture's CSV beside it, a part at a time. A missing reading is an empty cell. */
export async function writeCsv(file: string, series: StoredSeries): Promise<void> {
  const { summary, header } = series
  const names = [timeColumn(header), ...header.channels.map(({ name }) => name)]
  async function* lines(): AsyncGenerator<string> {
    yield stringify([names], { bom: true, escape_formulas: true })
    for (let block = 0; block < summary.length; block += CSV_BLOCKS) {
      let text = ''
      for (const { count, time, columns } of await series.read(block, Math.min(summary.length, block + CSV_BLOCKS))) {
        for (let row = 0; row < count; row++) {
          text += time[row]
          for (const column of columns) text += Number.isNaN(column[row]) ? ',' : `,${column[row]}`
          text += '\n'
        }
      }
      yield text
    }
  }
  const part = `${csvFileOf(file)}.part`
  await writeFile(part, lines())
  await move(part, csvFileOf(file))
}
