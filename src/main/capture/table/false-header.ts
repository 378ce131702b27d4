// A failed unit's row has words in place of values, and so looks like a header.
import { TIME_NAME } from './headings'
import { columnsOf, isComment, isData, isHeader, kindOf } from './layout'
import { quote } from './notes'
import { isBounded } from './numbers'
import { question } from './questions'
import { type Row, wordsOf } from './rows'
import { isUnit, unitCell } from './units'

const FAULT = /^(open|short(ed)?|fail(ed)?|dead|err(or)?|time[d ]*out|skip(ped)?|n\.?[cgt]\.?|(no|not) \w+)$/i
const COMPARED_ROWS = 50

const shapeOf = (label: string = ''): string => label.trim().replace(/\d+/g, '0')

export const firstValues = (rows: Row[], valued: number[]): string[][] =>
  rows
    .slice(0, COMPARED_ROWS)
    .map(({ cells }) => cells)
    .filter((cells) => isData(cells, valued))

/** Whether a row has a reading such as >500, or a label like those of other rows, as SN003 is like SN004. */
export function isLikeValues(cells: string[], others: string[][], valued: number[]): boolean {
  return cells.some((cell, index) =>
    valued.includes(index)
      ? isBounded(cell)
      : /\d/.test(cell) && others.some((other) => shapeOf(other[index]) === shapeOf(cell)),
  )
}

/**
 * The header further up, where the last row of words above `start` is only a row of that header's table.
 * If the rows do not show which it is, it asks.
 */
export function earlierHeader(rows: Row[], start: number, valued: number[], assumes: boolean): Row | undefined {
  const below = firstValues(rows.slice(start), valued)
  const isRow = ({ cells }: Row): boolean => isLikeValues(cells, below, valued)
  const isFault = ({ cells }: Row): boolean => valued.every((index) => FAULT.test(cells[index] ?? ''))
  const isUnits = ({ cells }: Row): boolean => valued.some((index) => isUnit(unitCell(cells[index] ?? '') ?? ''))
  const hasUnit = ({ cells }: Row): boolean =>
    columnsOf(cells).some(({ index, unit }) => unit && valued.includes(index))

  const worded = rows
    .slice(0, start)
    .filter(({ cells }) => isHeader(cells, valued) && (valued.length > 1 || !isComment(cells)))
  const last = worded.pop()
  const width = Math.min(...below.map((cells) => cells.length))
  const rival = worded.findLast((row) => row.cells.length >= width && !isRow(row) && !isFault(row) && !isUnits(row))
  if (!last || !rival) return undefined
  if (isRow(last)) return rival
  if (hasUnit(last) || isUnits(last) || last.cells.some((cell) => TIME_NAME.test(cell))) return undefined

  const between = rows.slice(rows.indexOf(rival) + 1, rows.indexOf(last))
  const isStated = hasUnit(rival) || between.slice(0, 1).some(isUnits)
  if (isFault(last) && (isStated || between.some(isRow))) return rival
  const isApart = last.line - rival.line > between.length + 1
  const headsSerials = last.cells.some(
    (cell, index) =>
      /^\D+$/.test(cell) && !valued.includes(index) && below.every((cells) => /\d/.test(cells[index] ?? '')),
  )
  const kindsOf = (cells: string[] = []): string => valued.map((index) => kindOf(cells[index] ?? '')).join()
  const hasValues = between.some(({ cells }) => below.some((other) => kindsOf(other) === kindsOf(cells)))
  const isDoubted = isFault(last) || between.some(isRow) || (!isApart && !headsSerials && (isStated || hasValues))
  if (!isDoubted || assumes) return undefined
  throw question(last.line, `${quote(wordsOf(last.cells))} could be the header, or a row with no values.`, 'header', {
    [rival.line]: `the header in line ${rival.line}`,
    [last.line]: `the header in line ${last.line}`,
  })
}
