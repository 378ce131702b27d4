import { isData, isHeader, valuedColumns } from './general'
import { columnsOf, isBlank, isComment, kindOf } from './layout'
import { badLine, Notes, quote } from './notes'
import { isOverload, readNumber } from './numbers'
import { question } from './questions'
import { type Batch, batchesOf, type Row, tidyCell, tidyRow, wordsOf } from './rows'
import type { Sheet } from './sheet'
import { isSummary } from './summary-rows'
import { rangeOf } from './text'

/** Whether a cell has a digit first, after any spaces and a sign. It is asked of every row. */
function beginsWithDigit(cell: string = ''): boolean {
  for (let at = 0; at < cell.length; at++) {
    const code = cell.charCodeAt(at)
    if (code >= 48 && code <= 57) return true
    if (code !== 32 && code !== 43 && code !== 45) return false
  }
  return false
}

/** A row that may be the header of another table. The next row of values decides. */
interface Suspect extends Row {
  /** The row of values before it. */
  above: string[]
  breakLine: number
}

/** A table's rows of values, without what stands above, between and below them. */
export class Body {
  readonly notes = new Notes()
  private readonly valued: number[]
  private readonly width: number
  private previous: string[] = []
  /** The first blank line since the last row of values, or 0. */
  private breakLine = 0
  private header: Suspect | null = null
  private ended = false

  constructor(private readonly sheet: Sheet) {
    const { head, layout } = sheet
    const listed = layout.columns.map(({ index }) => index)
    const valued = valuedColumns(head.rows.filter(({ line }) => line >= layout.start))
    this.valued = valued.filter((index) => listed.includes(index))
    this.width = layout.width ?? Infinity
    for (const row of head.known ? [] : head.rows) {
      if (row.line >= layout.start || layout.headers.includes(row)) continue
      if (isBlank(row.cells)) this.notes.line('Blank rows skipped', row.line)
      else this.notes.line('Rows above the table skipped', row.line, wordsOf(row.cells))
    }
  }

  async *batches(): AsyncGenerator<Batch> {
    const { bytes, head, layout, options, lessons, signal } = this.sheet
    const [first = 0, last = first] = [this.valued[0], this.valued.at(-1)]
    const lead = head.known && !layout.isValues ? first : 0
    const end = lessons.totalsLine ?? Infinity
    for await (const { rows, lines } of batchesOf(bytes, head.delimiter, options)) {
      signal?.throwIfAborted()
      let count = 0
      for (let at = 0; at < rows.length && !this.ended; at++) {
        const cells = rows[at] as string[]
        const line = lines[at] as number
        if (line < layout.start) continue
        const usual =
          this.header === null &&
          line < end &&
          beginsWithDigit(cells[lead]) &&
          beginsWithDigit(cells[last]) &&
          (cells.length <= this.width || (cells.length === this.width + 1 && !cells[this.width]?.trim()))
        if (!usual && !this.admits({ line, cells: tidyRow(cells) })) continue
        if (usual) this.follow(cells)
        rows[count] = cells
        lines[count++] = line
      }
      rows.length = count
      yield { rows, lines }
      if (this.ended) return
    }
  }

  private follow(values: string[]): void {
    this.previous = values
    this.breakLine = 0
  }

  private admits(row: Row): boolean {
    const { layout, lessons } = this.sheet
    const { cells, line } = row
    const skip = (kind: string, text?: string): false => {
      this.notes.line(kind, line, text)
      return false
    }
    if (isBlank(cells)) {
      this.breakLine ||= line
      return skip('Blank rows skipped')
    }
    if (line >= (lessons.totalsLine ?? Infinity) || isSummary(cells))
      return skip('Summary rows skipped', wordsOf(cells))
    if (layout.headers.some((header) => header.cells.join('\0') === cells.join('\0'))) {
      this.header = null
      return skip('Repeated headers skipped')
    }
    if (isComment(cells)) return skip('Comment rows skipped', wordsOf(cells))
    const suspect = { ...row, above: this.previous, breakLine: this.breakLine }
    if (layout.isValues?.(cells) === false) {
      if (cells[0] === layout.headers[0]?.cells[0]) this.header = suspect
      return skip('Rows of settings skipped', wordsOf(cells))
    }
    if (isData(cells, this.valued)) {
      if (this.header) this.judge(this.header, cells)
      this.header = null
      this.follow(cells)
    } else if (isHeader(cells, this.valued) && !cells.some(kindOf) && !cells.some(isOverload)) this.header ??= suspect
    // A remark beside a row is harmless. A number there means that the cells have slipped.
    if (!this.ended && cells.slice(this.width).some(kindOf)) {
      const next = 'Name every column. Where numbers have commas in them, put semicolons between the cells.'
      throw badLine(line, `it has ${cells.length} cells, but the table has ${this.width} columns.`, next)
    }
    return !this.ended
  }

  /** Words between rows of values are a remark, unless they look like a header or the values begin anew below them. */
  private judge({ line, cells, above, breakLine }: Suspect, below: string[]): void {
    const { layout, options, assumes } = this.sheet
    const [lead = 0] = this.valued
    const [from, to] = [above, below].map((row) => readNumber(tidyCell(row[lead])))
    const restarts = this.valued.length > 1 && from && to && (to.point < from.point || to.comma < from.comma)
    const named =
      columnsOf(cells).some(({ unit }) => unit) || cells.some((cell) => cell && layout.headers[0]?.cells.includes(cell))
    if (!named && !restarts && !breakLine) return
    const problem = `${quote(wordsOf(cells))} begins another table`
    if (assumes) {
      this.ended = named
      return this.notes.say(
        named ? `Line ${line}: ${problem}, which is not charted.` : `Line ${line} may begin another table.`,
      )
    }
    const { first, last } = rangeOf(options)
    const cut = breakLine || line
    throw question(line, `${problem}.`, 'lines', {
      [`${first}-${cut - 1}`]: 'the first table',
      [`${cut}-${Number.isFinite(last) ? last : ''}`]: 'the next table',
    })
  }
}
