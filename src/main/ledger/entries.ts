import { createCipheriv, randomBytes } from 'node:crypto'
import { type FileHandle } from 'node:fs/promises'
import { BenchError } from '../../shared/errors'
import { ifPresent, openFile } from '../system/files'
import type { Entry } from './events'

export const SPAN_ENTRIES = 1000

export const toLines = (entries: Entry[]): string => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('')

/** The bytes of `SPAN_ENTRIES` entries in a ledger's file, as they were when their chain was checked. */
export interface Span {
  start: number
  end: number
  /** As secret as the signing key, beside which it is kept. */
  key: Buffer
  tag: string
}

/** GMAC (NIST SP 800-38D), which is ten times as fast as SHA-256. Each span has its own key, so the nonce can be fixed. */
function tagOf(bytes: Buffer, key: Buffer): string {
  const cipher = createCipheriv('aes-128-gcm', key, Buffer.alloc(12)).setAAD(bytes)
  cipher.final()
  return cipher.getAuthTag().toString('hex')
}

/** The first `count` spans in bytes that begin at `offset` in their file. */
export function spansIn(bytes: Buffer, offset: number, count: number): Span[] {
  let end = 0
  return Array.from({ length: count }, () => {
    const [start, key] = [end, randomBytes(16)]
    for (let line = 0; line < SPAN_ENTRIES; line++) end = bytes.indexOf('\n', end) + 1
    return { start: offset + start, end: offset + end, key, tag: tagOf(bytes.subarray(start, end), key) }
  })
}

async function readSpan(handle: FileHandle, span: Span, into?: Buffer): Promise<Buffer | null> {
  const length = span.end - span.start
  const { buffer, bytesRead } = await handle.read(into ?? Buffer.allocUnsafe(length), 0, length, span.start)
  const bytes = buffer.subarray(0, bytesRead)
  return tagOf(bytes, span.key) === span.tag ? bytes : null
}

/** What a file has after these spans. Null unless it begins with every byte of them. */
export async function readAfter(file: string, spans: Span[]): Promise<Buffer | null> {
  const handle = await ifPresent(openFile(file))
  if (!handle) return null
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, ...spans.map(({ start, end }) => end - start)))
    for (const span of spans) if (!(await readSpan(handle, span, buffer))) return null
    const start = spans.at(-1)?.end ?? 0
    const rest = Buffer.allocUnsafe((await handle.stat()).size - start)
    return rest.subarray(0, (await handle.read(rest, 0, rest.length, start)).bytesRead)
  } finally {
    await handle.close()
  }
}

/** A ledger's entries. The recent ones are in memory, and the earlier ones are read from its file when they are wanted. */
export class Entries {
  private readonly recent: Entry[] = []

  constructor(
    private readonly file: string,
    private readonly spans: Span[] = [],
    public first: Entry | undefined = undefined,
  ) {}

  /** How many are not in memory. */
  get earlier(): number {
    return this.spans.length * SPAN_ENTRIES
  }

  get length(): number {
    return this.earlier + this.recent.length
  }

  get last(): Entry | undefined {
    return this.recent.at(-1)
  }

  push(entry: Entry): void {
    this.first ??= entry
    this.recent.push(entry)
  }

  async slice(from: number, to: number): Promise<Entry[]> {
    const found: Entry[] = []
    for (let at = Math.floor(from / SPAN_ENTRIES); at * SPAN_ENTRIES < Math.min(to, this.earlier); at++) {
      const lines = new TextDecoder().decode(await this.bytesOf(this.spans[at] as Span)).split('\n', SPAN_ENTRIES)
      const wanted = lines.slice(Math.max(0, from - at * SPAN_ENTRIES), to - at * SPAN_ENTRIES)
      for (const line of wanted) found.push(JSON.parse(line) as Entry)
    }
    return found.concat(this.recent.slice(Math.max(0, from - this.earlier), Math.max(0, to - this.earlier)))
  }

  /** The first `count` as a file has them. That is no fewer than the earlier ones. */
  async upTo(count: number): Promise<Buffer> {
    const parts: Buffer[] = []
    for (const span of this.spans) parts.push(await this.bytesOf(span))
    return Buffer.concat([...parts, Buffer.from(toLines(await this.slice(this.earlier, count)))])
  }

  /** What a copy lacks of the first `count`. Null unless it has the earlier ones, and is their start byte for byte. */
  async lackedBy(copy: string, count: number): Promise<Buffer | null> {
    const held = await readAfter(copy, this.spans)
    const wanted = Buffer.from(toLines(await this.slice(this.earlier, count)))
    return held?.equals(wanted.subarray(0, held.length)) ? wanted.subarray(held.length) : null
  }

  private async bytesOf(span: Span): Promise<Buffer> {
    const handle = await ifPresent(openFile(this.file))
    const bytes = handle && (await readSpan(handle, span).finally(() => handle.close()))
    if (bytes) return bytes
    const next = 'Run `benchgate verify`, and restore it from a backup.'
    throw new BenchError('ledger', `The ledger cannot be trusted. ${this.file} was changed while it was open.`, next)
  }
}
