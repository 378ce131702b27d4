import { DateTime } from 'luxon'
import type { TableOptions } from '../../../shared/model/table'

export type DateOrder = NonNullable<TableOptions['dates']>
/** Seconds from 1970 to a date's midnight, in each order; NaN in one that gives no real date. */
export type Day = Record<DateOrder, number>

/** A date, a time of day or both. */
export interface Moment {
  day: Day | null
  clockS: number | null
  /** `either` is for 01:30 alone, whose `clockS` takes it as hours and minutes. */
  lead: 'hours' | 'minutes' | 'either'
  /** Null when it names no zone. */
  offsetS: number | null
  /** The name of its zone, such as CEST. One that is not known gives no `offsetS`. */
  zone?: string
}

export const HOUR_S = 3600
export const DAY_S = 86_400
export const HALF_DAY_S = DAY_S / 2
/** Spreadsheets count days from the end of 1899. */
const SERIAL_DAY_OF_1970 = 25_569
const DAYS_KEPT = 4096
const CLOCK =
  /(?:^|[T\s,_]+)(\d{1,3}):(\d\d)(?::(\d\d))?([.,]\d+|:\d{3})?\s*(?:([ap])\.?m\.?)?\s*(Z|UTC|MES?Z|MSK|[A-Z]{2,3}T)?(?:([+-])(\d\d):?(\d\d)?)?$/i
/** Hours ahead of UTC. The date library reads no such names. CST, IST, BST and others each stand for several zones. */
const ZONE_HOURS = new Map(
  Object.entries({
    Z: 0,
    UTC: 0,
    GMT: 0,
    WET: 0,
    WEST: 1,
    CET: 1,
    MEZ: 1,
    CEST: 2,
    MESZ: 2,
    EET: 2,
    EEST: 3,
    JST: 9,
    EDT: -4,
    EST: -5,
    MDT: -6,
    MST: -7,
    PDT: -7,
    PST: -8,
  }),
)
const COMPACT = /^(\d{4})(\d\d)(\d\d)[T_ -](\d\d)(\d\d)(\d\d)/
const DECORATION = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+|(?<=\d)(st|nd|rd|th)\b/gi

const sameDay = (seconds: number): Day => ({ dmy: seconds, mdy: seconds, ymd: seconds })

function parseDay(text: string): Day | null {
  const parts = text.replace(DECORATION, '').split(/[-/.,\s]+/)
  if (parts.length !== 3 || !parts.every((part) => /^(\d{1,4}|[a-z]{3,9})$/i.test(part))) return null
  const words = parts.map((part) => (/\d/.test(part) ? part : part.slice(0, 3))).join(' ')
  const as = (format: string): number =>
    DateTime.fromFormat(words, format, { zone: 'utc', locale: 'en-US' }).toSeconds()
  const [first = '', second = '', third = ''] = parts
  const month = /\d/.test(second) ? 'M' : 'MMM'
  let day: Day
  if (/^\d{4}$/.test(first)) day = sameDay(as(`yyyy ${month} d`))
  else if (third.length % 2) return null
  else if (/\D/.test(first)) day = sameDay(as('MMM d yy'))
  else {
    const dmy = as(`d ${month} yy`)
    // Dots and a month's name go with the day first, wherever that gives a date.
    const settled = month === 'MMM' || (text.includes('.') && !Number.isNaN(dmy))
    day = { dmy, mdy: settled ? dmy : as('M d yy'), ymd: third.length > 2 ? NaN : as(`yy ${month} d`) }
  }
  return Number.isNaN(day.dmy) && Number.isNaN(day.mdy) ? null : day
}

/** A log has the same date on row after row. */
const days = new Map<string, Day | null>()

function readDay(text: string): Day | null {
  if (days.size > DAYS_KEPT) days.clear()
  let day = days.get(text)
  if (day === undefined) days.set(text, (day = parseDay(text)))
  return day
}

export function readMoment(written: string): Moment | null {
  if (written.length < 4 || written.length > 64) return null
  const text = written.includes(':') ? written : written.replace(COMPACT, '$1-$2-$3 $4:$5:$6')
  const clock = CLOCK.exec(text)
  const date = clock ? text.slice(0, clock.index) : text
  const day = date ? readDay(date) : null
  if (date && !day) return null
  if (!clock) return { day, clockS: null, lead: 'hours', offsetS: null }
  const [, first, second, third, fraction, half, zone, sign, zoneHours, zoneMinutes = 0] = clock
  const hoursAhead = zone === undefined ? undefined : ZONE_HOURS.get(zone.toUpperCase())
  if (zone && hoursAhead === undefined && zone !== zone.toUpperCase()) return null
  // A spreadsheet shows a time with a fraction as minutes and seconds.
  const lead = fraction && !third ? 'minutes' : third || day || half || zone || sign ? 'hours' : 'either'
  const hours = lead === 'minutes' ? 0 : Number(first)
  const minutes = Number(lead === 'minutes' ? first : second)
  const seconds = Number(lead === 'minutes' ? second : (third ?? 0))
  if ((minutes > 59 && lead !== 'minutes') || seconds > 60 || (day && hours > 24)) return null
  const hour = half ? (hours % 12) + (/p/i.test(half) ? 12 : 0) : hours
  return {
    day,
    clockS: hour * 3600 + minutes * 60 + seconds + (fraction ? Number(`0.${fraction.slice(1)}`) : 0),
    lead,
    offsetS: sign
      ? Number(`${sign}60`) * (Number(zoneHours) * 60 + Number(zoneMinutes))
      : hoursAhead === undefined
        ? null
        : hoursAhead * HOUR_S,
    zone,
  }
}

/** Reads 120059, also with a fraction, or without its leading zeros. */
export function readDigitClock(cell: string): Moment | null {
  const [, digits, fraction = ''] = /^(\d{1,6})([.,]\d+)?$/.exec(cell) ?? []
  if (!digits) return readMoment(cell)
  const [, ...parts] = /^([01]\d|2[0-3])([0-5]\d)([0-5]\d)$/.exec(digits.padStart(6, '0')) ?? []
  return parts.length ? readMoment(parts.join(':') + fraction) : null
}

/** Whether a 12-hour clock shows such a time: from 1:00 to 12:59. */
export const isOnDial = (clockS: number): boolean => clockS >= HOUR_S && clockS < HALF_DAY_S + HOUR_S

export const isDateName = (name: string): boolean => /^(date|datum)/i.test(name)

/** In a column that is named as a date, 20270304 is one, and so is a spreadsheet's count of days. */
export function readDate(cell: string): Moment | null {
  const [, count, fraction = 0] = /^([3-7]\d{4})(?:[.,](\d+))?$/.exec(cell) ?? []
  if (!count) return readMoment(cell.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3'))
  return {
    day: sameDay((Number(count) - SERIAL_DAY_OF_1970) * DAY_S),
    clockS: Math.round(Number(`0.${fraction}`) * DAY_S * 1000) / 1000,
    lead: 'hours',
    offsetS: null,
  }
}

/** A time with no zone stays without one, and so is shown as it was written. */
export const isoOf = (seconds: number, zoned: boolean): string =>
  new Date(Math.round(seconds * 1000)).toISOString().slice(0, zoned ? undefined : -1)
