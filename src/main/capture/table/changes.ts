import type { Choice } from '../../../shared/errors'
import { isComment } from './layout'
import { type Notes, quote } from './notes'
import { beginsWithDigit, isOverload } from './numbers'
import { choicesOf, partsAt, questionOf } from './questions'
import { announcesChange, contradicts } from './remarks'
import { keyOf, type Row, wordsOf } from './rows'
import type { Sheet } from './sheet'

/** Asks about rows that could change what a table's numbers mean, and that cannot be applied to them. */
export class Changes {
  /** Such a row since the last values. It matters only if more values follow. */
  pending: Row | null = null
  /** One that matters even if none do. */
  private contradiction: Row | null = null
  private readonly preamble: Set<string>

  constructor(
    private readonly sheet: Sheet,
    private readonly notes: Notes,
  ) {
    const { head, layout } = sheet
    this.preamble = new Set(head.rows.filter(({ line }) => line < layout.start).map(({ cells }) => keyOf(cells)))
  }

  /** To repeat a row from above the values changes nothing. */
  isNew({ cells }: Row): boolean {
    return !this.preamble.has(keyOf(cells))
  }

  add(row: Row): void {
    this.pending ??= row
  }

  title(row: Row): void {
    if (contradicts(wordsOf(row.cells), this.sheet.layout.columns)) this.ask(row, [])
  }

  /** A row with no values. Straight below a repeated header, it stands where the row of units did. */
  remark(row: Row, isUnderHeader: boolean): void {
    if (!this.isNew(row)) return
    const { columns, headers } = this.sheet.layout
    const text = wordsOf(row.cells)
    if ((isUnderHeader && headers.length > 1 && !isComment(row.cells)) || announcesChange(text, columns)) this.add(row)
    if (contradicts(text, columns)) this.contradiction ??= row
  }

  /** A row of values, with the line of the one before, or 0. A logger may write an event in place of a value. */
  values(row: Row, valued: number[], previousLine: number): void {
    const { options, layout } = this.sheet
    if (this.pending) this.ask(this.pending, previousLine ? partsAt(options, previousLine + 1, 'rows') : [])
    const words = valued
      .map((index) => row.cells[index] ?? '')
      .filter((cell) => !beginsWithDigit(cell) && /\p{L}/u.test(cell) && !isOverload(cell))
    this.pending = words.length && announcesChange(words.join(' '), layout.columns) ? row : null
    this.contradiction = null
  }

  end(): void {
    if (this.contradiction) this.ask(this.contradiction, [])
  }

  private ask({ line, cells }: Row, parts: Choice[]): void {
    const { options, assumes } = this.sheet
    const text = wordsOf(cells)
    if (options.remarks || assumes)
      return this.notes.line('Rows that could change what the numbers mean, not applied', line, text)
    const choices = [...parts, ...choicesOf('remarks', { skip: 'the numbers as they stand' })]
    throw questionOf(line, `${quote(text)} could change what the numbers mean.`, choices)
  }
}
