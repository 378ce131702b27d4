import type { TableOptions } from '../../../shared/model/table'

export type DateOrder = NonNullable<TableOptions['dates']>

/** A date, a time of day or both. */
export interface Moment {
  /** Seconds from 1970 to its midnight, in each order; NaN in one that gives no real date. */
  day: Record<DateOrder, number> | null
  clockS: number | null
  /** Null when it names no zone. */
  offsetS: number | null
}

export const DAY_S = 86_400
/** Spreadsheets count days from the end of 1899. */
const SERIAL_DAY_OF_1970 = 25_569
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')
const CLOCK =
  /(?:^|[T\s,_]+)(\d{1,3}):(\d\d)(?::(\d\d))?([.,]\d+|:\d{3})?\s*(?:([ap])\.?m\.?)?\s*(Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?$/i
const COMPACT = /^(\d{4})(\d\d)(\d\d)[T_ -](\d\d)(\d\d)(\d\d)/
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/i
const DATE = /^(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/.\s]+)(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/.,\s]+(\d{1,4})$/i

function midnight(year: string, month: string, day: string): number {
  const index = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3).toLowerCase())
  const full = Number(year) + (year.length > 2 ? 0 : Number(year) < 69 ? 2000 : 1900)
  const date = new Date(Date.UTC(full, index, Number(day)))
  return year.length % 2 === 0 && date.getUTCMonth() === index ? date.getTime() / 1000 : NaN
}

function readDay(text: string): Moment['day'] {
  const [, first, separator, second = '', third = ''] = DATE.exec(text.replace(WEEKDAY, '')) ?? []
  if (!first) return null
  const yearFirst = /^\d{4}$/.test(first)
  const dmy = yearFirst ? midnight(first, second, third) : midnight(third, second, first)
  if (/^[a-z]/i.test(first)) return readDay(`${second} ${first} ${third}`.replace(/^\D.*/, ''))
  // Dots go with the day first, wherever that gives a date.
  const settled = yearFirst || /\D/.test(second) || (separator === '.' && !Number.isNaN(dmy))
  const mdy = settled ? dmy : midnight(third, first, second)
  return Number.isNaN(dmy) && Number.isNaN(mdy) ? null : { dmy, mdy }
}

export function readMoment(written: string): Moment | null {
  if (written.length < 4 || written.length > 64) return null
  const text = written.replace(COMPACT, '$1-$2-$3 $4:$5:$6')
  const clock = CLOCK.exec(text)
  const date = clock ? text.slice(0, clock.index) : text
  const day = date ? readDay(date) : null
  if (date && !day) return null
  if (!clock) return { day, clockS: null, offsetS: null }
  const [, first, second, third, fraction, half, utc, sign, zoneHours, zoneMinutes = 0] = clock
  // A spreadsheet shows a time with a fraction as minutes and seconds.
  const [hours = 0, minutes = 0, seconds = 0] = (
    fraction && !third ? [0, first, second] : [first, second, third ?? 0]
  ).map(Number)
  if (minutes > 59 || seconds > 60 || (day && hours > 24)) return null
  const hour = half ? (hours % 12) + (/p/i.test(half) ? 12 : 0) : hours
  return {
    day,
    clockS: hour * 3600 + minutes * 60 + seconds + Number(`0.${fraction?.slice(1) ?? 0}`),
    offsetS: sign ? Number(`${sign}60`) * (Number(zoneHours) * 60 + Number(zoneMinutes)) : utc ? 0 : null,
  }
}

/** In a column that is named as a date, 20270304 is one, and so is a spreadsheet's count of days. */
export function momentIn({ name }: { name: string }, cell: string): Moment | null {
  if (!/^(date|datum)/i.test(name)) return readMoment(cell)
  const [, days, fraction = 0] = /^([3-7]\d{4})(?:[.,](\d+))?$/.exec(cell) ?? []
  if (!days) return readMoment(cell.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3'))
  const day = (Number(days) - SERIAL_DAY_OF_1970) * DAY_S
  return {
    day: { dmy: day, mdy: day },
    clockS: Math.round(Number(`0.${fraction}`) * DAY_S * 1000) / 1000,
    offsetS: null,
  }
}
