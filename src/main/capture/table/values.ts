import { unitsByColumn } from '../../../shared/model/table'
import { convert, normaliseUnit, tidy } from '../../../shared/quantity'
import { isUsable } from '../summary'
import { badLine, Notes, quote } from './notes'
import { type Decimal, isBounded, isOverload, markOf, plainNumber, readNumber, type Written } from './numbers'
import { question, ReadAgain } from './questions'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'

const only = (marks: Decimal[]): Decimal | undefined => (new Set(marks).size === 1 ? marks[0] : undefined)

/** What settles 1.234 (`sign` is the dot) or 1,234: the operator, the column, the file's form, then the other columns. */
function markFor({ options, head }: Sheet, { columns }: Survey, column: Surveyed, sign: string): Decimal | undefined {
  if (options.decimal || column.marks.size) return options.decimal ?? only([...column.marks])
  const others = only(columns.flatMap(({ kind, marks }) => (kind === 'number' ? [...marks] : [])))
  if (head.delimiter === ',' && sign === '.') return others ?? 'point'
  // Semicolons suggest decimal commas, and a version number in another column is too little against that.
  return head.delimiter === ';' && sign === ',' && others === 'point' ? undefined : others
}

/** A change of unit, as a power of ten and a factor for what is left, such as the 60 of minutes. */
export interface Scale {
  power: number
  factor: number
}

/** An overload is above this, in whatever unit it is read. */
const MAX_PLAIN = 1e15

export const UNSCALED: Scale = { power: 0, factor: 1 }

export function scaleBetween(from: string, to: string): Scale | null {
  const factor = convert({ value: 1, unit: from }, to)
  if (factor === null) return null
  const power = Math.round(Math.log10(factor))
  return Number(`1e${power}`) === factor ? { power, factor: 1 } : { power: 0, factor }
}

/** Reads a column's cells as numbers in one unit. */
export class Values {
  readonly notes = new Notes()
  /** The column's own, or else that of its first cell that has one. */
  unit: string
  private readonly marks: { dot: Decimal | undefined; comma: Decimal | undefined }
  private readonly plainMark: Decimal | undefined
  /** Only its cells say its unit, so a number with none could be in any. */
  private readonly needsUnits: boolean
  /** Numbers below this size need no closer look. */
  private readonly maxPlain: number

  constructor(
    private readonly sheet: Sheet,
    private readonly survey: Survey,
    readonly column: Surveyed,
    private readonly hasUnitColumn: boolean = false,
  ) {
    this.needsUnits = !column.unit && !hasUnitColumn && column.units.size > 0
    this.maxPlain = this.needsUnits ? 0 : MAX_PLAIN
    this.unit = column.unit || ([...column.units][0] ?? '')
    this.marks = { dot: markFor(sheet, survey, column, '.'), comma: markFor(sheet, survey, column, ',') }
    this.plainMark = this.marks.dot === 'point' ? 'point' : this.marks.comma === 'comma' ? 'comma' : undefined
  }

  /** NaN for a cell that has no usable number. */
  read(cells: string[], line: number, scale: Scale = UNSCALED): number {
    const cell = cells[this.column.index] ?? ''
    let value = plainNumber(cell, this.plainMark, scale.power)
    if (!(Math.abs(value) < this.maxPlain)) {
      value = this.readWritten(tidyCell(cell), line)
      if (this.hasUnitColumn && readNumber(tidyCell(cell))?.unit) return value
      if (scale.power) value = tidy(value * 10 ** scale.power)
    }
    return scale.factor === 1 ? value : tidy(value * scale.factor)
  }

  private readWritten(cell: string, line: number): number {
    const { name, marks } = this.column
    const number = readNumber(cell)
    const overload = number ? !isUsable(number.point) && !isUsable(number.comma) : isOverload(cell)
    if (overload || !number) {
      const other = isBounded(cell)
        ? 'Readings out of range, not in the min, mean or max of'
        : 'Cells with no number in'
      this.notes.line(`${overload ? 'Overloads left out of' : other} ${name}`, line, cell)
      return NaN
    }
    const proven = markOf(number)
    const settled = cell.includes('.') ? this.marks.dot : this.marks.comma
    const mark = number.point === number.comma ? 'point' : (proven ?? this.unlessFar(number, settled))
    const isNews =
      !mark || (proven && !marks.has(proven) && settled && proven !== settled && !this.sheet.options.decimal)
    if (isNews && !this.survey.complete) throw new ReadAgain({ surveyAll: true })
    if (!mark) {
      const answers = { point: String(number.point), comma: String(number.comma) }
      throw question(line, `${quote(cell)} in ${name} could be ${number.point} or ${number.comma}.`, 'decimal', answers)
    }
    if (Math.abs(number[mark]) > Math.min(Math.abs(number.point), Math.abs(number.comma)))
      this.notes.line(`Read with a thousands mark in ${name}`, line, cell)
    if (number.unit && !this.unit && !this.survey.complete) throw new ReadAgain({ surveyAll: true })
    const unit = number.unit || (this.needsUnits && number[mark] !== 0 ? this.unitOfBare(cell, line) : '')
    const value = convert({ value: number[mark], unit }, this.unit)
    if (value === null)
      throw badLine(line, `${quote(cell)} is not in ${this.unit}, as ${name} is.`, 'Give a column one unit.')
    return value
  }

  /**
   * A spreadsheet with decimal commas leaves a meter's 3.301 as it is. So other cells make a mark one of thousands only
   * if the column has numbers of about that size, or if commas part the cells and the column has no fractions.
   */
  private unlessFar(number: Written, mark: Decimal | undefined): Decimal | undefined {
    const { options, head, assumes } = this.sheet
    const { largest, marks } = this.column
    const smaller = Math.min(Math.abs(number.point), Math.abs(number.comma))
    if (!mark || options.decimal || assumes || Math.abs(number[mark]) === smaller) return mark
    const isLikely =
      largest >= Math.max(100, smaller * 10) || (head.delimiter === ',' && mark === 'point' && !marks.size)
    return isLikely ? mark : undefined
  }

  private unitOfBare(cell: string, line: number): string {
    const { options, assumes } = this.sheet
    const { name, units } = this.column
    const given = unitsByColumn(options.unit).get(name)
    if (given || assumes) {
      this.notes.line(`Numbers with no unit taken as ${given ?? this.unit} in ${name}`, line, cell)
      return normaliseUnit(given ?? '')
    }
    const earlier = options.unit ? `${options.unit},` : ''
    const answers = Object.fromEntries([...units].map((unit) => [`${earlier}${name}=${unit}`, `${cell} ${unit}`]))
    throw question(line, `${quote(cell)} has no unit, but other cells of ${name} have one.`, 'unit', answers)
  }
}
