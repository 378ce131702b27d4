// A terminal program writes the time before each line that it receives, with no delimiter after it.
import type { BenchError } from '../../../shared/errors'
import { isBlank, kindOf } from './layout'
import { badLine, quote } from './notes'
import { isMissing, isOverload } from './numbers'
import { type Batch, tidyCell, tidyRow } from './rows'

/** Tera Term's `[2026-01-02 12:01:02.345] `, or the Arduino IDE's `12:01:02.345 -> `. */
const STAMP = /^(?:\[([^\]]{0,30}\d:\d\d:\d\d[^\]]{0,20})\]|(\d\d:\d\d:\d\d\.\d{3}) ->) ?/
/** As in `Fri Jan 02 12:01:02.345 2026`. */
const YEAR_LAST = /^(.+) (\S+:\S+) (\d{4})$/

/** The first row that has values after its time, and how many cells they are. */
export interface Stamps {
  line: number
  width: number
}

const isValue = (cell: string): boolean => kindOf(cell) !== null || isOverload(cell)

function parted([first = '', ...rest]: string[]): { time: string; cells: string[] } {
  const [stamp = '', bracketed, plain = ''] = STAMP.exec(first) ?? []
  return { time: bracketed?.replace(YEAR_LAST, '$1 $3 $2') ?? plain, cells: [first.slice(stamp.length), ...rest] }
}

export function isStamped(lines: string[]): boolean {
  const filled = lines.filter((line) => line.trim())
  return filled.filter((line) => STAMP.test(line)).length * 2 > filled.length
}

/** The usual width is that of the last rows: a log may begin in the middle of a line. */
export function stampsOf({ rows, lines }: Batch): Stamps | undefined {
  const valued = rows.flatMap((row, at) => {
    const { time, cells } = parted(row)
    const tidied = tidyRow(cells)
    return kindOf(time) === 'time' && tidied.some(isValue) ? [{ line: lines[at] as number, width: tidied.length }] : []
  })
  const [first, usual] = [valued[0], valued[valued.length >> 1]]
  return first && usual && { line: first.line, width: usual.width }
}

/** Gives each row's time a cell of its own. In a header, that cell is the heading `time`. */
export function partStamps({ rows, lines }: Batch, first: Stamps): void {
  for (const [at, row] of rows.entries()) {
    const { time, cells } = parted(row)
    const isAbove = (lines[at] as number) < first.line
    const isWords = !cells.some((cell) => isValue(tidyCell(cell)))
    const filled = isWords ? tidyRow(cells) : cells
    if (isBlank(filled)) rows[at] = ['']
    else if (!isWords || filled.every(isMissing)) rows[at] = [time, ...cells]
    else if (filled.length === first.width && (isAbove || first.width > 1)) rows[at] = ['time', ...cells]
    else if (time) rows[at] = [`# ${cells.join(' ')}`]
  }
}

/** Why a stamped log has no values. */
export function unreadStamps(lines: string[], firstLine: number): BenchError {
  const at = lines.findLastIndex((line) => STAMP.test(line))
  const { time, cells } = parted(lines.slice(at, at + 1))
  if (kindOf(time) !== 'time')
    return badLine(firstLine + at, `${quote(time)} is no date or time of day.`, 'Log the time as 2026-01-02 12:01:02.')
  const problem = `after its time, ${quote(tidyCell(cells[0]))} is no list of numbers.`
  return badLine(
    firstLine + at,
    problem,
    'Print the numbers with commas between them, and their names in a line above.',
  )
}
