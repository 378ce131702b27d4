// A time of day in digits alone, such as 120059, looks like a plain number.
import type { Column } from './layout'
import { type Notes, quote } from './notes'
import { question, ReadAgain } from './questions'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Cell, Survey, Surveyed } from './survey'
import { readDigitClock } from './times'

const CLOCK_NAME = /^t$|time|zeit|temps|heure|clock|utc|gps/i
const COUNT_NAME = /elapsed|unix|epoch|uptime|milli|micro|(?<![a-z])([mun]?s|sec)$/i

export const saysDigitClock = ({ name, unit }: Column): boolean => /hhmmss/i.test(name + unit)

/** Follows whether all the cells of a column could be such times. */
export class DigitClock {
  fits: boolean
  /** The first cell of another minute than the first. Until then, both readings have the same steps. */
  turn: Cell | null = null
  /** With no heading, round numbers such as 10000 and 20000 are too little cause for doubt. */
  private isLikely: boolean
  private minute: number | undefined

  constructor({ name, unit }: Column) {
    this.isLikely = CLOCK_NAME.test(name) && !COUNT_NAME.test(name)
    this.fits = !unit && (this.isLikely || name === 'column 1')
  }

  add(written: string, line: number): void {
    const text = tidyCell(written)
    if (!/^[+-]?\d/.test(text)) return
    const clockS = readDigitClock(text)?.clockS ?? NaN
    // A spreadsheet drops leading zeros, so only times after midnight may be short.
    this.fits = !Number.isNaN(clockS) && (this.minute !== undefined || /^\d{5}/.test(text))
    this.isLikely ||= clockS % 60 > 0
    this.minute ??= Math.floor(clockS / 60)
    if (this.isLikely && Math.floor(clockS / 60) !== this.minute) this.turn ??= { line, text }
  }
}

/** For a column of numbers that is to be the axis. */
export function checkDigitClock(sheet: Sheet, { complete }: Survey, column: Surveyed, notes: Notes): void {
  const { options, head, assumes } = sheet
  const { fits, turn } = column.digitClock
  if (!fits || head.known || options.clock === 'number') return
  if (options.clock === 'hhmmss') throw new ReadAgain({ digitClock: column.index })
  if (!turn && !complete) throw new ReadAgain({ surveyAll: true })
  if (!turn) return
  const problem = `${quote(turn.text)} in ${column.name} could be a time of day, or a plain number.`
  if (assumes) return notes.say(`${problem} It is charted as a number.`)
  throw question(turn.line, problem, 'clock', { hhmmss: 'hours, minutes and seconds', number: 'a plain number' })
}
