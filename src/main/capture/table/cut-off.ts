// A log that was copied while it was written may end in the middle of a number.
import type { Notes } from './notes'
import { question } from './questions'
import type { Batch } from './rows'
import type { Sheet } from './sheet'
import { rangeOf } from './text'

const LINE_ENDS = [10, 13]

/** Asks about a last row that has no line end, and lacks a cell that the two before it have. */
export class CutOff {
  private tail: { line: number; width: number }[] = []

  add({ rows, lines }: Batch): void {
    for (let at = Math.max(0, rows.length - 3); at < rows.length; at++)
      this.tail.push({ line: lines[at] as number, width: (rows[at] as string[]).length })
    this.tail = this.tail.slice(-3)
  }

  /** `width` is how many cells a row needs for all that is charted. */
  async check({ bytes, options, assumes }: Sheet, width: number, notes: Notes): Promise<void> {
    const [row, ...before] = this.tail.toReversed()
    const { first, last } = rangeOf(options)
    if (!row || row.width >= width || last !== Infinity) return
    if (before.length === 0 || before.some((each) => each.width < width)) return
    // UTF-16 has a zero after the line end.
    const end = await bytes.read(Math.max(0, bytes.size - 2), bytes.size)
    if (end.some((byte) => LINE_ENDS.includes(byte))) return
    if (assumes) return notes.say(`Line ${row.line} may be cut off. It is charted as written.`)
    throw question(row.line, 'it lacks cells and a line end, so its last number may be cut off.', 'lines', {
      [`${first}-${row.line - 1}`]: 'the rows before it',
      [`${first}-${row.line}`]: 'all rows',
    })
  }
}
