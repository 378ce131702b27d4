import type { TableOptions } from '../../../shared/model/table'
import { convert } from '../../../shared/quantity'
import { isUsable } from '../summary'
import type { Column, Layout } from './layout'
import { badLine, type Notes, quote } from './notes'
import { type Decimal, isMissing, isOverload, markOf, readNumber } from './numbers'
import { paced } from './pace'
import type { Row } from './rows'
import { momentIn } from './times'

export interface Typed extends Column {
  kind: 'number' | 'time' | 'text'
  /** The decimal marks that its cells prove. */
  marks: Set<Decimal>
}

/** A table on its way to being read. */
export interface Sheet {
  columns: Typed[]
  body: Row[]
  delimiter: string
  options: TableOptions
  notes: Notes
}

/** A column is of the kind that at least half of its filled cells are. */
export async function typeColumns({ columns, body }: Layout): Promise<Typed[]> {
  const typed: Typed[] = []
  for (const column of columns) {
    const counts = { number: 0, time: 0, text: 0 }
    const marks = new Set<Decimal>()
    await paced(body, ({ cells }) => {
      const cell = cells[column.index] ?? ''
      const number = readNumber(cell)
      const mark = number && markOf(number)
      if (mark) marks.add(mark)
      if (momentIn(column, cell)) counts.time++
      else if (number || isOverload(cell)) counts.number++
      else if (!isMissing(cell)) counts.text++
    })
    const likelier = counts.time > counts.number ? 'time' : 'number'
    typed.push({ ...column, marks, kind: counts[likelier] >= Math.max(counts.text, 1) ? likelier : 'text' })
  }
  return typed
}

const only = (marks: Decimal[]): Decimal | undefined => (new Set(marks).size === 1 ? marks[0] : undefined)

/** What settles a cell like 1.234: the operator, its column, the file's form, then the other columns. */
function markFor({ options, delimiter, columns }: Sheet, column: Typed, cell: string): Decimal | undefined {
  if (options.decimal || column.marks.size) return options.decimal ?? only([...column.marks])
  const others = only(columns.flatMap(({ kind, marks }) => (kind === 'number' ? [...marks] : [])))
  if (delimiter === ',' && cell.includes('.')) return others ?? 'point'
  // Semicolons suggest decimal commas, and a version number in another column is too little against that.
  return delimiter === ';' && cell.includes(',') && others === 'point' ? undefined : others
}

/** A column's numbers in one unit, with NaN for each cell that has none. */
export async function readValues(sheet: Sheet, column: Typed): Promise<{ values: Float64Array; unit: string }> {
  const { body, notes } = sheet
  const { name, index } = column
  const values = new Float64Array(body.length).fill(NaN)
  let { unit } = column
  await paced(body, ({ cells, line }, row) => {
    const cell = cells[index] ?? ''
    const number = readNumber(cell)
    if (number ? !isUsable(number.point) && !isUsable(number.comma) : isOverload(cell))
      return notes.line(`Overloads left out of ${name}`, line, cell)
    if (!number) return notes.line(`Cells with no number in ${name}`, line, cell)
    const mark = number.point === number.comma ? 'point' : (markOf(number) ?? markFor(sheet, column, cell))
    if (!mark) {
      const message = `${quote(cell)} in ${name} could be ${number.point} or ${number.comma}.`
      const next = `Import it with its decimal mark: \`--decimal point\` for ${number.point}, \`--decimal comma\` for ${number.comma}.`
      throw badLine(line, message, next)
    }
    if (Math.abs(number[mark]) > Math.min(Math.abs(number.point), Math.abs(number.comma)))
      notes.line(`Read with a thousands mark in ${name}`, line, cell)
    unit ||= number.unit
    const value = convert({ value: number[mark], unit: number.unit }, unit)
    if (value === null)
      throw badLine(line, `${quote(cell)} is not in ${unit}, as ${name} is.`, 'Give a column one unit.')
    values[row] = value
  })
  return { values, unit }
}
