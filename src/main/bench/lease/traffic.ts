import { createWriteStream, type WriteStream } from 'node:fs'
import path from 'node:path'
import { finished } from 'node:stream/promises'
import { stringify } from 'csv-stringify/sync'
import type { TrafficDirection, TrafficRow } from '../../../shared/model/lease'
import { toHex } from '../../instruments/protocols/fields'
import { describeBytes } from '../../instruments/raw'

const WRITE_EVERY_MS = 200
const SHOWN_ROWS = 200
const SHOWN_BYTES = 120
const MAX_FILE_BYTES = 100 * 2 ** 20
/** A trace of megabytes belongs in the command's own results. */
const MAX_ROW_BYTES = 65_536

interface Passed {
  atMs: number
  link: string
  direction: TrafficDirection
  bytes: Buffer
  length: number
}

/** The start of a message, for the screen. `length` is that of the whole. */
export function shownBytes(bytes: Buffer, length: number): string {
  const text = describeBytes(bytes.subarray(0, SHOWN_BYTES))
  return length > SHOWN_BYTES ? `${text}… (${length} bytes)` : text
}

/** Most of a conversation repeats itself, so each message is spelled out once. */
function rowsOf(passed: Passed[]): string {
  const spelled = new Map<string, string>()
  let time = { atMs: NaN, text: '' }
  const rows = passed.map(({ atMs, direction, bytes, length }) => {
    const text = bytes.toString('latin1')
    const key = `${direction} ${length} ${text}`
    const more = length > bytes.length ? ` and ${length - bytes.length} more bytes` : ''
    const cells = spelled.get(key) ?? stringify([[direction, toHex(bytes).toLowerCase(), JSON.stringify(text) + more]])
    spelled.set(key, cells)
    if (time.atMs !== atMs) time = { atMs, text: new Date(atMs).toISOString() }
    return `${time.text},${cells}`
  })
  return rows.join('')
}

/** What passes between a command and its devices: a CSV file for each link, and the newest of it for the screen. */
export class Traffic {
  private readonly files = new Map<string, { stream: WriteStream; bytes: number }>()
  private unwritten: Passed[] = []
  private newest: Passed[] = []
  private timer: NodeJS.Timeout | null = null
  private count = 0

  /** `shown` is given the newest rows, and how many there have been in all. */
  constructor(
    private readonly directory: string,
    private readonly shown: (rows: TrafficRow[], count: number) => void,
  ) {}

  /** It only notes the bytes, since a reply may be waiting behind it. */
  add(link: string, direction: TrafficDirection, given: Buffer): void {
    const bytes = given.length > MAX_ROW_BYTES ? given.subarray(0, MAX_ROW_BYTES) : given
    this.unwritten.push({ atMs: Date.now(), link, direction, bytes, length: given.length })
    this.timer ??= setTimeout(() => this.write(), WRITE_EVERY_MS)
  }

  /** Gives a note for each file that is not whole. */
  async close(): Promise<string[]> {
    this.write()
    const notes = [...this.files].map(async ([link, { stream, bytes }]) => {
      const whole = await finished(stream.end()).then(
        () => bytes <= MAX_FILE_BYTES,
        () => false,
      )
      return whole
        ? []
        : `The end of the traffic of ${link} was not kept: its file is over 100 MB, or the disk is full.`
    })
    return (await Promise.all(notes)).flat()
  }

  private write(): void {
    if (this.timer) clearTimeout(this.timer)
    this.timer = null
    const passed = this.unwritten.splice(0)
    for (const link of new Set(passed.map((each) => each.link))) {
      const file = this.fileOf(link)
      if (file.bytes > MAX_FILE_BYTES) continue
      const text = rowsOf(passed.filter((each) => each.link === link))
      file.bytes += text.length
      file.stream.write(text)
    }
    this.count += passed.length
    this.newest = [...this.newest, ...passed.slice(-SHOWN_ROWS)].slice(-SHOWN_ROWS)
    const rows = this.newest.map(({ atMs, link, direction, bytes, length }) => ({
      atMs,
      link,
      direction,
      text: shownBytes(bytes, length),
    }))
    this.shown(rows, this.count)
  }

  private fileOf(link: string): { stream: WriteStream; bytes: number } {
    const known = this.files.get(link)
    if (known) return known
    // `close` says so if it could not be written.
    const stream = createWriteStream(path.join(this.directory, `${link}-traffic.csv`)).on('error', () => {})
    stream.write(stringify([['time', 'direction', 'hex', 'text']]))
    const file = { stream, bytes: 0 }
    this.files.set(link, file)
    return file
  }
}
