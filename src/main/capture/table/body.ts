import { Changes } from './changes'
import { firstValues, isLikeValues } from './false-header'
import { valuedColumns } from './general'
import { columnsOf, isBlank, isComment, isData, isHeader, kindOf } from './layout'
import { badLine, Notes, quote } from './notes'
import { beginsWithDigit, isOverload, readNumber } from './numbers'
import { partsAt, questionOf } from './questions'
import { type Batch, batchesOf, keyOf, type Row, tidyCell, tidyRow, wordsOf } from './rows'
import type { Sheet } from './sheet'
import { partStamps } from './stamps'
import { isBound, isSummary } from './summary-rows'
import { UnitRows } from './unit-rows'

/** A row that may be the header of another table. The next row of values decides. */
interface Suspect extends Row {
  /** The row of values before it. */
  above: string[]
  breakLine: number
  /** It has a unit or one of the table's headings. */
  named: boolean
}

/** A table's rows of values, without what stands above, between and below them. */
export class Body {
  readonly notes = new Notes()
  /** The first Min or Max row that was skipped, and whether any other summary was. */
  readonly skipped: { bound: Row | null; others: boolean } = { bound: null, others: false }
  private readonly valued: number[]
  private readonly firstValues: string[][]
  private readonly width: number
  private readonly units: UnitRows
  private readonly changes: Changes
  private previous: string[] = []
  private previousLine = 0
  /** The line of the last repeated header. */
  private repeatLine = 0
  /** The first blank line since the last row of values, or 0. */
  private breakLine = 0
  private header: Suspect | null = null
  private ended = false

  constructor(private readonly sheet: Sheet) {
    const { head, layout } = sheet
    const listed = layout.columns.map(({ index }) => index)
    const rows = head.rows.filter(({ line }) => line >= layout.start)
    const valued = valuedColumns(rows)
    this.firstValues = firstValues(rows, valued)
    const counter = typeof layout.x === 'object' ? layout.x.index : undefined
    this.valued = valued.filter((index) => listed.includes(index) || index === counter)
    this.units = new UnitRows(layout, this.valued)
    this.changes = new Changes(sheet, this.notes)
    this.width = layout.width ?? Infinity
    for (const row of head.known ? [] : head.rows) {
      if (row.line >= layout.start || layout.headers.includes(row)) continue
      if (isBlank(row.cells)) this.notes.line('Blank rows skipped', row.line)
      else this.notes.line('Rows above the table skipped', row.line, wordsOf(row.cells))
      this.changes.title(row)
    }
  }

  async *batches(): AsyncGenerator<Batch> {
    const { bytes, head, layout, options, lessons, signal } = this.sheet
    const [first = 0, last = first] = [this.valued[0], this.valued.at(-1)]
    const lead = head.known && !layout.isValues ? first : 0
    // Rows that are skipped by their label may look usual.
    const end = lessons.summaries ? 0 : (lessons.totalsLine ?? Infinity)
    const { changed } = this.units
    const { opening } = layout
    for await (const { rows, lines } of batchesOf(bytes, head.delimiter, options)) {
      signal?.throwIfAborted()
      if (head.stamps) partStamps({ rows, lines }, head.stamps)
      let count = 0
      for (let at = 0; at < rows.length && !this.ended; at++) {
        const cells = rows[at] as string[]
        const line = lines[at] as number
        if (line < layout.start) continue
        const usual =
          this.header === null &&
          this.changes.pending === null &&
          (opening === undefined || cells[0] !== opening) &&
          line < end &&
          beginsWithDigit(cells[lead]) &&
          beginsWithDigit(cells[last]) &&
          (cells.length <= this.width || (cells.length === this.width + 1 && !cells[this.width]?.trim()))
        if (!usual && !this.admits({ line, cells: tidyRow(cells) })) continue
        if (usual) this.follow(cells, line)
        if (changed.size) this.units.mark(cells)
        rows[count] = cells
        lines[count++] = line
      }
      rows.length = count
      yield { rows, lines }
      if (this.ended) return
    }
    this.changes.end()
  }

  private follow(values: string[], line: number): void {
    this.previous = values
    this.previousLine = line
    this.breakLine = 0
  }

  private admits(row: Row): boolean {
    const { layout } = this.sheet
    const { cells, line } = row
    const skip = (kind: string, text?: string): false => {
      this.notes.line(kind, line, text)
      return false
    }
    if (isBlank(cells)) {
      this.breakLine ||= line
      return skip('Blank rows skipped')
    }
    const repeated = layout.headers.find((header) => keyOf(header.cells) === keyOf(cells))
    if (repeated) {
      this.header = null
      this.repeatLine = line
      this.units.restore(repeated.cells)
      return skip('Repeated headers skipped')
    }
    const units = this.units.statedBy(cells)
    if (units) {
      if (!this.units.adopt(units)) this.changes.add(row)
      return skip(
        this.units.changed.size ? 'Changes of unit, with the values below converted' : 'Rows of units skipped',
        wordsOf(cells),
      )
    }
    if (this.isSummary(row)) return skip('Summary rows skipped', wordsOf(cells))
    if (isComment(cells)) {
      const [first = '', ...rest] = cells
      if (rest.some((cell) => cell && layout.headers[0]?.cells.includes(cell)) && this.changes.isNew(row)) {
        const bare = [first.replace(/^\W+/, ''), ...rest]
        if (keyOf(bare) !== keyOf(layout.headers[0]?.cells ?? [])) this.suspect(row)
      }
      this.changes.remark(row, line === this.repeatLine + 1)
      return skip('Comment rows skipped', wordsOf(cells))
    }
    if (layout.isValues?.(cells) === false) {
      if (cells[0] === layout.headers[0]?.cells[0]) this.suspect(row)
      if (layout.decisive?.includes(cells[0] ?? '') && this.changes.isNew(row)) this.changes.add(row)
      return skip('Rows of settings skipped', wordsOf(cells))
    }
    if (layout.opening && cells[0] === layout.opening && this.previousLine)
      this.header = { ...this.suspectOf(row), named: true }
    if (isData(cells, this.valued)) this.admitValues(row)
    else {
      const isWords = isHeader(cells, this.valued) && !cells.some(kindOf) && !cells.some(isOverload)
      const isFailed = isWords && isLikeValues(cells, this.firstValues, this.valued)
      if ((isWords && !isFailed) || (cells[0] && cells[0] === layout.headers[0]?.cells[0])) this.suspect(row)
      this.changes.remark(row, line === this.repeatLine + 1)
    }
    // A remark beside a row is harmless. A number there means that the cells have slipped.
    if (!this.ended && cells.slice(this.width).some(kindOf)) {
      const next = 'Name every column. Where numbers have commas in them, put semicolons between the cells.'
      throw badLine(line, `it has ${cells.length} cells, but the table has ${this.width} columns.`, next)
    }
    return !this.ended
  }

  private admitValues(row: Row): void {
    if (this.header) this.judge(this.header, row.cells)
    if (!this.ended) this.changes.values(row, this.valued, this.previousLine)
    this.header = null
    this.follow(row.cells, row.line)
  }

  private isSummary(row: Row): boolean {
    const { totalsLine = Infinity, summaries, keepsBounds } = this.sheet.lessons
    const { cells, line } = row
    if (line >= totalsLine || summaries?.some(({ column, label }) => (cells[column] ?? '') === label)) return true
    if (!isSummary(cells)) return false
    if (!isBound(cells)) return (this.skipped.others = true)
    if (!keepsBounds) this.skipped.bound ??= row
    return !keepsBounds
  }

  private suspectOf(row: Row): Suspect {
    const headings = this.sheet.layout.headers[0]?.cells
    const named =
      columnsOf(row.cells).some(({ unit }) => unit) || row.cells.some((cell) => cell && headings?.includes(cell))
    return { ...row, above: this.previous, breakLine: this.breakLine, named }
  }

  /** The first suspect stands, unless a likelier header follows it. */
  private suspect(row: Row): void {
    const found = this.suspectOf(row)
    if (!this.header || (found.named && !this.header.named)) this.header = found
  }

  /** Words between rows of values are a remark, unless they look like a header or the values begin anew below them. */
  private judge({ line, cells, above, breakLine, named }: Suspect, below: string[]): void {
    const [lead = 0] = this.valued
    const [from, to] = [above, below].map((row) => readNumber(tidyCell(row[lead])))
    const restarts = this.valued.length > 1 && from && to && (to.point < from.point || to.comma < from.comma)
    if (!named && !restarts && !breakLine) return
    const problem = `${quote(wordsOf(cells))} begins another table`
    if (!this.sheet.assumes)
      throw questionOf(line, `${problem}.`, partsAt(this.sheet.options, breakLine || line, 'table'))
    this.ended = named
    this.notes.say(named ? `Line ${line}: ${problem}, which is not charted.` : `Line ${line} may begin another table.`)
  }
}
