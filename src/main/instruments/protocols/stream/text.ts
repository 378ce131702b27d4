import type { Frames } from '../../frames'
import { MAX_LINE_BYTES } from '../line-framer'
import { Batch, type FrameParser } from './batch'
import type { StreamChannel } from './format'

const [TAB, CR, SPACE, COMMA, SEMICOLON] = [9, 13, 32, 44, 59]
/** Up to 15 digits and their power of ten are exact in a double, so one division rounds as `Number` does. */
const EXACT_DIGITS = 15
const POWERS = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`))
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i

const toNumber = (text: unknown): number => (typeof text === 'string' && DECIMAL.test(text) ? Number(text) : NaN)

/** A line has one kind of separator, so `1,5;2,5` is never four values. */
function fieldsOf(line: string): string[] {
  const separator = [';', ','].find((each) => line.includes(each))
  const fields = line.split(separator ?? /\s+/).map((field) => field.trim())
  return fields.at(-1) === '' ? fields.slice(0, -1) : fields
}

/** Arduino's `a:1,b:2`, or `a=1`, with commas, tabs or spaces between the pairs. Null if any part is no pair, or comes twice. */
function pairsOf(line: string): Map<string, number> | null {
  const pairs = new Map<string, number>()
  for (const part of line
    .replace(/\s*[:=]\s*/g, ':')
    .split(/[\s,;]+/)
    .filter(Boolean)) {
    const [key = '', value, more] = part.split(':')
    if (value === undefined || more !== undefined || pairs.has(key)) return null
    pairs.set(key, toNumber(value))
  }
  return pairs
}

function objectOf(line: string): Map<string, unknown> | null {
  try {
    return new Map(Object.entries(JSON.parse(line) as object))
  } catch {
    return null
  }
}

/** The lines of a chunk that can be read without the chunks around it: those between its first line end and its last. */
export const innerLinesOf = (bytes: Buffer, end: number): Buffer =>
  bytes.subarray(bytes.indexOf(end) + 1, bytes.lastIndexOf(end) + 1)

/** Reads delimited lines, `name:value` pairs and JSON lines. A line is a frame only if it has a number for each channel. */
export class TextParser implements FrameParser {
  private readonly batch: Batch
  private readonly held = Buffer.allocUnsafe(MAX_LINE_BYTES + 1)
  private heldBytes = 0
  /** The line being gathered is too long, or its start was missed. */
  private flaw: 'long' | 'partial' | null = null

  /** `other` is given each line that is no frame, and says whether it had a use for it. */
  constructor(
    private readonly channels: StreamChannel[],
    private readonly end: number,
    private readonly other: (line: string) => boolean,
  ) {
    this.batch = new Batch(channels.length)
  }

  joinMidway(): void {
    this.flaw = 'partial'
  }

  push(bytes: Buffer, inner?: Omit<Frames, 'time'> | null): Batch {
    this.batch.reset(Math.floor(bytes.length / (2 * this.channels.length)) + 2)
    const whole = bytes.lastIndexOf(this.end) + 1
    let from = 0
    if (whole > 0 && (this.heldBytes > 0 || this.flaw || inner)) {
      from = bytes.indexOf(this.end) + 1
      this.hold(bytes, 0, from)
      if (this.flaw === 'long') this.batch.rejected += 1
      else if (this.flaw) this.other(this.held.toString('utf8', 0, this.heldBytes).trim())
      else this.parse(this.held, 0, this.heldBytes)
      this.heldBytes = 0
      this.flaw = null
    }
    if (inner) this.batch.append(inner)
    else this.parse(bytes, from, whole)
    this.hold(bytes, whole, bytes.length)
    return this.batch
  }

  private hold(bytes: Buffer, from: number, to: number): void {
    if (this.heldBytes + to - from > this.held.length) this.flaw = 'long'
    else if (this.flaw !== 'long') this.heldBytes += bytes.copy(this.held, this.heldBytes, from, to)
  }

  /** Plain decimals are read straight from the bytes, with no string made. Any other line takes the slow way. */
  private parse(bytes: Buffer, from: number, to: number): void {
    // The build makes variables of a module's constants, and looking them up for each byte costs a third more.
    const MINUS = 45
    const DOT = 46
    const ZERO = 48
    const NINE = 57
    const powers = POWERS
    const { batch, end } = this
    const { columns } = batch
    const last = columns.length - 1
    for (let at = from; at < to;) {
      const start = at
      const row = batch.count
      let separator = 0
      let isFrame = false
      for (let channel = 0; ; channel++) {
        const negative = bytes[at] === MINUS
        if (negative) at++
        const first = at
        let byte: number
        let number = 0
        while ((byte = bytes[at++] as number) >= ZERO && byte <= NINE) number = number * 10 + (byte - ZERO)
        const point = at
        if (byte === DOT)
          while ((byte = bytes[at++] as number) >= ZERO && byte <= NINE) number = number * 10 + (byte - ZERO)
        const places = at > point ? at - point - 1 : 0
        const digits = point - first - 1 + places
        if (digits === 0 || digits > EXACT_DIGITS) break
        const value = number / (powers[places] as number)
        ;(columns[channel] as Float64Array)[row] = negative ? -value : value
        if (channel === last) {
          isFrame = byte === end || (byte === CR && bytes[at++] === end)
          break
        }
        if (channel === 0 && (byte === COMMA || byte === SPACE || byte === TAB || byte === SEMICOLON)) separator = byte
        if (byte !== separator || byte === 0) break
      }
      if (isFrame) batch.count += 1
      else {
        at = bytes.indexOf(end, start) + 1
        if (at - start > MAX_LINE_BYTES) batch.rejected += 1
        else this.parseLine(bytes.toString('utf8', start, at).trim())
      }
    }
  }

  private parseLine(line: string): void {
    const { batch, channels } = this
    if (line === '') return
    let values: unknown[]
    if (line.startsWith('{') || /[:=]/.test(line)) {
      const named = line.startsWith('{') ? objectOf(line) : pairsOf(line)
      values = channels.map(({ key }) => named?.get(key))
    } else values = fieldsOf(line).map(toNumber)
    if (values.length === channels.length && values.every(Number.isFinite)) {
      for (const [channel, column] of batch.columns.entries()) column[batch.count] = values[channel] as number
      batch.count += 1
    } else if (!this.other(line)) batch.rejected += 1
  }
}
