import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { LINE_ENDS, type Traffic } from '../../../shared/model/live'

const MAX_ROWS = 300
const MAX_ROW_BYTES = 128
/** Bytes that follow each other more closely than this are one message. */
const PAUSE_MS = 200
const LF = 0x0a

/** The bytes that the operator typed. Each run of hex digits holds whole bytes, so `1 2` is never taken as 0x12. */
export function typedBytes({ format, data, end }: Params<'terminal.send'>): Buffer {
  const words = data.split(/[\s,:]+/).filter(Boolean)
  const wrong = format === 'hex' && words.find((word) => !/^(?:0x)?(?:[\da-f]{2})+$/i.test(word))
  if (wrong) throw new BenchError('input', `"${wrong}" is not hex.`, 'Write each byte as two digits, like 01 A0 FF.')
  const bytes =
    format === 'hex' ? Buffer.from(words.join('').replace(/0x/gi, ''), 'hex') : Buffer.from(data + LINE_ENDS[end])
  if (bytes.length === 0) throw new BenchError('input', 'There is nothing to send.', 'Type something first.')
  return bytes
}

/** The end of one device's traffic, a row for each line or burst. */
export class History {
  private rows: (Omit<Traffic, 'hex'> & { bytes: Buffer })[] = []
  private count = 0
  private lastMs = 0

  add(direction: Traffic['direction'], bytes: Buffer, nowMs: number): void {
    const last = this.rows.at(-1)
    const continues =
      direction === 'received' &&
      last?.direction === direction &&
      last.bytes.at(-1) !== LF &&
      nowMs - this.lastMs < PAUSE_MS
    if (continues) this.rows.pop()
    let rest = (continues ? Buffer.concat([last.bytes, bytes]) : bytes).subarray(-MAX_ROWS * MAX_ROW_BYTES)
    const at = new Date(nowMs).toISOString()
    while (rest.length) {
      const length = rest.subarray(0, MAX_ROW_BYTES).indexOf(LF) + 1 || MAX_ROW_BYTES
      this.rows.push({ id: ++this.count, at, direction, bytes: Buffer.from(rest.subarray(0, length)) })
      rest = rest.subarray(length)
    }
    this.rows = this.rows.slice(-MAX_ROWS)
    this.lastMs = nowMs
  }

  view(): Traffic[] {
    return this.rows.map(({ bytes, ...row }) => ({ ...row, hex: bytes.toString('hex') }))
  }
}
