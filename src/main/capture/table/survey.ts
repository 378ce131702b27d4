// What the cells of each column show: their kind, their decimal mark and the order of their dates.
import { isUsable } from '../summary'
import { Body } from './body'
import { DigitClock, saysDigitClock } from './digit-clock'
import type { Column } from './layout'
import {
  type Decimal,
  isBounded,
  isMissing,
  isOverload,
  markOf,
  plainNumber,
  readNumber,
  type Written,
} from './numbers'
import { Recurrence } from './recurrence'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import {
  DAY_S,
  type DateOrder,
  HALF_DAY_S,
  isDateName,
  isOnDial,
  type Moment,
  readDate,
  readDigitClock,
  readMoment,
} from './times'

/** Enough for nearly every file. If a later row shows otherwise, all are surveyed. */
const SURVEYED_ROWS = 2000
const WORDS_KEPT = 32
/** 00FF. Beside it, 0100 and 01E2 are no decimal numbers. */
const HEXADECIMAL = /^\d[\da-f]{2,}$/i
const ORDERS = ['dmy', 'mdy', 'ymd'] as const

export interface Cell {
  line: number
  text: string
}

export class Surveyed implements Column {
  readonly index: number
  readonly name: string
  readonly unit: string
  readonly moment: (cell: string) => Moment | null
  readonly counts = { number: 0, time: 0, text: 0 }
  /** The decimal marks that its cells prove. */
  readonly marks = new Set<Decimal>()
  /** The first few different cells that are no values. */
  readonly words = new Set<string>()
  /** The first few units that its cells have. */
  readonly units = new Set<string>()
  readonly recurrence = new Recurrence()
  readonly digitClock: DigitClock
  /** The size of its largest number that reads only one way. */
  largest = 0
  firstNumber: Written | null = null
  firstMoment: Moment | null = null
  /** The first cell that is no date in each order. */
  readonly misfits: Partial<Record<DateOrder, Cell>> = {}
  /** The first date that differs with the day or the month first. */
  twoWayDate: Cell | null = null
  /** The first date that follows the one before more closely with the year first. */
  yearFirstDate: Cell | null = null
  /** The first time such as 01:30. */
  twoWayClock: Cell | null = null
  hasClock = false
  passesMidnight = false
  /** How many more of its times rise than fall. */
  rises = 0
  /** The same on the face of a 12-hour clock, going the shorter way round. */
  dialRises = 0
  /** Whether its times could be those of a 12-hour clock, with AM and PM left out. */
  fitsDial = true
  private last: Moment | null = null

  constructor(column: Column, isDigitClock: boolean) {
    const { index, name, unit } = column
    this.index = index
    this.name = name
    this.unit = unit
    this.digitClock = new DigitClock(column)
    this.moment = isDigitClock ? readDigitClock : isDateName(name) ? readDate : readMoment
  }

  /** A column is of the kind that at least half of its filled cells are. */
  get kind(): 'number' | 'time' | 'text' {
    const { counts } = this
    if (this.marks.size === 0 && [...this.words].some((word) => HEXADECIMAL.test(word))) return 'text'
    const likelier = counts.time > counts.number ? 'time' : 'number'
    return counts[likelier] >= Math.max(counts.text, 1) ? likelier : 'text'
  }

  add(written: string, line: number): void {
    const mark = this.marks.has('point') ? 'point' : this.marks.has('comma') ? 'comma' : undefined
    const plain = this.firstNumber && !this.firstMoment ? plainNumber(written, mark) : NaN
    this.recurrence.add(written)
    if (this.digitClock.fits) this.digitClock.add(written, line)
    if (!Number.isNaN(plain)) {
      this.counts.number++
      this.measure(plain)
      return
    }
    const text = tidyCell(written)
    const moment = this.moment(text)
    if (moment) return this.addMoment(moment, { line, text })
    const number = readNumber(text)
    const proven = number && markOf(number)
    if (proven) this.marks.add(proven)
    if (number && (proven || number.point === number.comma)) this.measure(number[proven ?? 'point'])
    this.firstNumber ??= number
    if (number?.unit && this.units.size < WORDS_KEPT) this.units.add(number.unit)
    if (number || isOverload(text)) this.counts.number++
    else if (!isMissing(text) && !isBounded(text)) {
      this.counts.text++
      if (this.words.size < WORDS_KEPT) this.words.add(text)
    }
  }

  private measure(value: number): void {
    if (isUsable(value)) this.largest = Math.max(this.largest, Math.abs(value))
  }

  private addMoment(moment: Moment, cell: Cell): void {
    const { day, clockS, lead } = moment
    this.counts.time++
    this.firstMoment ??= moment
    for (const order of ORDERS) if (Number.isNaN(day?.[order])) this.misfits[order] ??= cell
    if (day && day.dmy !== day.mdy) this.twoWayDate ??= cell
    const days = (order: DateOrder): number =>
      Math.abs((day?.[order] ?? NaN) - (this.last?.day?.[order] ?? NaN)) / DAY_S
    if (days('ymd') < 28 && days('dmy') > 300) this.yearFirstDate ??= cell
    if (lead === 'either') this.twoWayClock ??= cell
    const [from, to] = [this.last?.clockS ?? NaN, clockS ?? NaN]
    this.hasClock ||= to > 0
    this.passesMidnight ||= Math.max(from, to) < DAY_S && Math.abs(to - from) > DAY_S - 2 * 3600
    this.rises += Math.sign(to - from) || 0
    this.dialRises += Math.sign(Math.sin((2 * Math.PI * (to - from)) / HALF_DAY_S)) || 0
    if (clockS !== null)
      this.fitsDial &&= isOnDial(clockS) && moment.lead !== 'minutes' && !/[ap]\.?m\b/i.test(cell.text)
    this.last = moment
  }
}

export interface Survey {
  columns: Surveyed[]
  /** Whether every row was seen. */
  complete: boolean
}

export async function survey(sheet: Sheet): Promise<Survey> {
  const columns = sheet.layout.columns.map(
    (column) => new Surveyed(column, saysDigitClock(column) || column.index === sheet.lessons.digitClock),
  )
  let seen = 0
  for await (const { rows, lines } of new Body(sheet).batches()) {
    for (const [at, cells] of rows.entries()) {
      if (seen++ === SURVEYED_ROWS && !sheet.lessons.surveyAll) return { columns, complete: false }
      for (const column of columns) column.add(cells[column.index] ?? '', lines[at] as number)
    }
  }
  return { columns, complete: true }
}
