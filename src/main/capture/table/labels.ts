// Rows whose labels suggest that they are limits or statistics, in a table whose rows have no times.
import { quote } from './notes'
import { isMissing, isOverload } from './numbers'
import { question, ReadAgain } from './questions'
import { type Batch, type Row, tidyCell } from './rows'
import type { Sheet } from './sheet'
import { hintsAtSummary, isSummaryLabel } from './summary-rows'

/** A column with more different words than this is one of names. */
const MOST_WORDS = 64
const FEWEST_SERIALS = 3
const NUMBER = /^[ +-]*\d[\d.,eE+\- \r]*$/

/** A, 17 and SN-0042, but not a rail such as 3V3. */
const isSerial = (label: string): boolean => /^\p{L}$|\d/u.test(label) && !/^[+-]?[\d.]+ ?V/i.test(label)

interface Found {
  column: number
  label: string
  line: number
}

export class RowLabels {
  private rows = 0
  private serials = 0
  private hinting = 0
  private readonly hints = new Map<string, Found>()
  /** The labels of the first column that are no serials. */
  private readonly words = new Map<string, Found>()
  private wordRows = 0
  /** The first row with no label, and whether a serial follows it, as where cells were merged. */
  private blank: Found | null = null
  private isMerged = false

  /** The columns before the values, and the first column even if it holds numbers. */
  private readonly leading: number[]
  /** Those after them, which hold remarks as often as labels. */
  private readonly trailing: number[]

  constructor(
    private readonly textColumns: number[],
    numbers: number[],
  ) {
    const last = Math.max(...numbers)
    // Serial numbers are charted as numbers, and a label may stand among them.
    this.leading = [...(numbers[0] === 0 && last > 0 ? [0] : []), ...textColumns.filter((index) => index < last)]
    this.trailing = textColumns.filter((index) => index > last)
  }

  add({ rows, lines }: Batch): void {
    for (let at = 0; at < rows.length; at++) {
      const cells = rows[at] as string[]
      const line = lines[at] as number
      this.rows++
      if (this.hint(cells, line, this.leading, hintsAtSummary) || this.hint(cells, line, this.trailing, isSummaryLabel))
        this.hinting++
      else if (this.leading[0] === 0) this.addFirst(cells[0] ?? '', line)
    }
  }

  /** `bound` is a Min or Max row that was skipped with no other statistic beside it. Among names it may be one more. */
  check({ options, lessons, assumes }: Sheet, bound: Row | null): string[] {
    const isNamed = this.serials === 0 && this.wordRows + this.hinting > 0
    const doubted = bound && isNamed ? [{ column: 0, label: bound.cells.find(Boolean) ?? '', line: bound.line }] : []
    if (options.totals === 'keep') {
      if (doubted.length) throw new ReadAgain({ keepsBounds: true })
      return []
    }
    const odd = lessons.summaries ? [] : this.odd()
    if (options.totals === 'skip') {
      if (odd.length) throw new ReadAgain({ summaries: odd })
      return []
    }
    const [first, ...more] = [...odd, ...doubted].sort((a, b) => a.line - b.line)
    if (!first) return []
    if (assumes) return odd.map(({ line }) => `Line ${line} may be a limit or a statistic. It is charted as a reading.`)
    const named = ({ label }: Found): string => (label ? quote(label) : 'the row with no label')
    const others = more.length ? ` So could ${more.map(named).join(', ')}.` : ''
    throw question(first.line, `${named(first)} could be a reading, or a limit or a statistic.${others}`, 'totals', {
      skip: 'limits or statistics',
      keep: 'readings',
    })
  }

  private hint(cells: string[], line: number, columns: number[], test: (label: string) => boolean): boolean {
    for (const column of columns) {
      const cell = cells[column]
      if (!cell || NUMBER.test(cell) || !test(tidyCell(cell))) continue
      keep(this.hints, { column, label: tidyCell(cell), line })
      return true
    }
    return false
  }

  private addFirst(cell: string, line: number): void {
    if (NUMBER.test(cell) || isSerial(tidyCell(cell))) {
      this.serials++
      this.isMerged ||= this.blank !== null
      return
    }
    const found = { column: 0, label: tidyCell(cell), line }
    // A column of numbers may just be shorter than the others.
    if (!found.label && this.textColumns.includes(0)) this.blank ??= found
    if (isMissing(found.label) || isOverload(found.label)) return
    this.wordRows++
    keep(this.words, found)
  }

  private odd(): Found[] {
    const hinted = this.hinting < this.rows ? [...this.hints.values()] : []
    const isNumbered = this.serials >= Math.max(FEWEST_SERIALS, this.wordRows) && this.words.size < MOST_WORDS
    if (!isNumbered) return hinted
    return [...hinted, ...this.words.values(), ...(this.blank && !this.isMerged ? [this.blank] : [])]
  }
}

function keep(all: Map<string, Found>, found: Found): void {
  if (all.size < MOST_WORDS && !all.has(found.label)) all.set(found.label, found)
}
