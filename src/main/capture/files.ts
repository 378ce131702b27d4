import { stat, truncate, writeFile } from 'node:fs/promises'
import { stringify } from 'csv-stringify/sync'
import { append, move, openFile, remove } from '../system/files'
import { bodyBytesOf, decodeFrames, decodeHeader, END_OF_STREAM, notACapture, PREFIX_BYTES, timeColumn } from './arrow'
import { MemoryPages, type Pages } from './levels'
import { Scratch } from './scratch'
import { savedFile } from './shelf'
import { type Counts, StoredSeries } from './stored'
import { type Head, headOf, isWhole, loadSummary, ShelvedPages, SummaryFile, summaryFileOf } from './summary-file'

const MAX_MESSAGE_BYTES = 2 ** 28
const CSV_BLOCKS = 64
/** The summary of a stream up to this size is worked out in memory, where it takes about a fortieth of that. */
const SHORT_BYTES = 2 ** 29

export { summaryFileOf }
export const csvFileOf = (file: string): string => `${file.replace(/\.arrows$/i, '')}.csv`

/** The counts of a capture that was closed, without the cost of opening it. */
export async function savedCounts(file: string): Promise<Counts | null> {
  return (await headOf(file))?.counts ?? null
}

/** Each whole message of a stream. It ends quietly where the file does, as a killed capture's may in mid-batch. */
async function* messagesOf(file: string, from: number): AsyncGenerator<{ start: number; bytes: Buffer }, undefined> {
  const handle = await openFile(file)
  const take = async (start: number, length: number): Promise<Buffer | null> => {
    if (length > MAX_MESSAGE_BYTES) return null
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(length), 0, length, start)
    return bytesRead === length ? buffer : null
  }
  try {
    for (let start = from; ;) {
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

/** A capture of which only the start has been read. `head` is that of its summary, if that can be used. */
interface Begun {
  file: string
  channels: number
  head: Head | null
  seriesOn(pages: Pages): StoredSeries
}

async function begin(file: string): Promise<Begun> {
  for await (const { bytes: schema } of messagesOf(file, 0)) {
    const [header, head] = [decodeHeader(schema), await headOf(file)]
    const channels = header.channels.length
    const seriesOn = (pages: Pages): StoredSeries => new StoredSeries(header, schema, savedFile(file), pages)
    return { file, channels, head: head && isWhole(head, channels) ? head : null, seriesOn }
  }
  throw notACapture()
}

/** Works out the summary from the stream, and gives the offset at which its last whole batch ends. */
async function readThrough(file: string, { schema, summary, counts, header }: StoredSeries): Promise<number> {
  let [wholeBytes, last] = [schema.length, Infinity]
  for await (const { start, bytes } of messagesOf(file, schema.length)) {
    wholeBytes = start + bytes.length
    for (const { count, time, columns } of decodeFrames(schema, bytes)) {
      summary.add(time, columns, count, start, wholeBytes)
      counts.frames += count
      for (let row = 0; row < count; last = time[row++] as number)
        if ((time[row] as number) - last > header.gapS) counts.gaps += 1
    }
    await summary.save()
  }
  return wholeBytes
}

/** It writes nothing beside the capture, whose files may be signed. */
async function load(begun: Begun): Promise<StoredSeries> {
  const { file, channels, head, seriesOn } = begun
  const saved = savedFile(summaryFileOf(file))
  let pages: Pages = new MemoryPages()
  if (head?.version === 2) pages = new ShelvedPages(saved, channels)
  else if ((await stat(file)).size > SHORT_BYTES) pages = new ShelvedPages(await Scratch.open(), channels, 0)
  const series = seriesOn(pages)
  await (head ? loadSummary(saved, head, series.summary) : readThrough(file, series))
  Object.assign(series.counts, head?.counts)
  return series
}

/** Opens a saved capture, for jobs only. Without its summary, as after a kill, the whole stream is read once. */
export async function openCapture(file: string): Promise<StoredSeries> {
  return load(await begin(file))
}

/** Ends a killed capture at its last whole batch, and gives it its summary. */
export async function repairCapture(file: string): Promise<StoredSeries> {
  const begun = await begin(file)
  if (begun.head) return load(begun)
  const summary = new SummaryFile(file)
  const series = begun.seriesOn(new ShelvedPages(summary, begun.channels))
  try {
    await truncate(file, await readThrough(file, series))
    await append(file, END_OF_STREAM)
    await summary.finish(series.summary, series.counts)
  } finally {
    await summary.close()
  }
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
  await writeFile(part, lines()).catch(async (error: unknown) => {
    // A day's capture makes gigabytes, and what was written of them would keep the disk full.
    await remove(part)
    throw error
  })
  await move(part, csvFileOf(file))
}
