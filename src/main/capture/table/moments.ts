// An axis of dates and times of day.
import type { SeriesInfo } from '../../../shared/model/capture'
import { badLine, Notes, quote } from './notes'
import { question, ReadAgain } from './questions'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Cell, Survey, Surveyed } from './survey'
import { DAY_S, type DateOrder, HALF_DAY_S, HOUR_S, isOnDial, isoOf, type Moment } from './times'

/** What the rows are charted against. */
export interface Axis extends Pick<SeriesInfo, 'axis'> {
  /** Is given each row in turn. A row with NaN has no place. */
  at(cells: string[], line: number): number
  used: Surveyed[]
  /** It is a clock that could have restarted or been set back, with no sign but the order of the rows. */
  mayRestart?: boolean
  notes: Notes
  /** Once the least of `at` is known: when the table began, and where each `at` is on its chart. */
  finish(earliest: number): { startedAt: string | null; place(at: number): number }
}

const FIRSTS = { dmy: 'the day first', mdy: 'the month first', ymd: 'the year first' }

export const sinceEarliest = (earliest: number, startedAt: string | null): ReturnType<Axis['finish']> => ({
  startedAt,
  place: (at) => Math.round((at - earliest) * 1e6) / 1e6,
})

function momentsOf({ index, moment }: Surveyed): (cells: string[]) => Moment | null {
  return (cells) => moment(cells[index] ?? '') ?? moment(tidyCell(cells[index]))
}

function orderOf({ options, assumes }: Sheet, { complete }: Survey, column: Surveyed): DateOrder {
  const { misfits, twoWayDate, yearFirstDate } = column
  if (options.dates) return options.dates
  const { dmy, mdy, ymd } = FIRSTS
  if (yearFirstDate && !misfits.ymd && !assumes) {
    const problem = `${quote(yearFirstDate.text)} could have the day or the year first.`
    throw question(yearFirstDate.line, problem, 'dates', misfits.mdy ? { dmy, ymd } : FIRSTS)
  }
  if (misfits.dmy || misfits.mdy)
    return (misfits.dmy?.line ?? Infinity) < (misfits.mdy?.line ?? Infinity) ? 'mdy' : 'dmy'
  if (!twoWayDate) return 'dmy'
  if (!complete) throw new ReadAgain({ surveyAll: true })
  throw question(twoWayDate.line, `${quote(twoWayDate.text)} could have the day or the month first.`, 'dates', {
    dmy,
    mdy,
  })
}

/** Whether 01:30 is a minute and a half. */
function isInMinutes({ options, layout, assumes }: Sheet, column: Surveyed, notes: Notes): boolean {
  const { twoWayClock, index, passesMidnight } = column
  if (!twoWayClock || options.clock?.includes(':')) return options.clock === 'mm:ss'
  const heading = layout.headers.map(({ cells }) => cells[index] ?? '').join(' ')
  if (/(?<![a-z:])m(m|in)?:s(s|ec)?\b/i.test(heading)) return true
  if (/(?<![a-z])hh?:m(m|in)|uhrzeit|time of day|heure/i.test(heading) || passesMidnight) return false
  const problem = `${quote(twoWayClock.text)} could be hours and minutes, or minutes and seconds.`
  if (!assumes)
    throw question(twoWayClock.line, problem, 'clock', { 'hh:mm': 'hours and minutes', 'mm:ss': 'minutes and seconds' })
  notes.say(`${problem} It is charted as hours and minutes.`)
  return false
}

/** Follows a column's zone. A change to or from one that is not known moves the clock by an unknown time. */
function zoneCheck(
  { assumes }: Sheet,
  { firstMoment }: Surveyed,
  notes: Notes,
): (moment: Moment, line: number) => void {
  let last = firstMoment
  return (moment, line) => {
    const from = last
    last = moment
    if (!from?.zone || !moment.zone || moment.zone === from.zone) return
    if (moment.offsetS !== null && from.offsetS !== null) return
    if (assumes) return notes.line('Changes of zone, not applied', line, moment.zone)
    const problem = `its zone changes from ${from.zone} to ${moment.zone}, by a time that these names do not settle. Write each as an offset, such as -05:00.`
    throw question(line, problem, 'x', { row: 'the order of the file' })
  }
}

/** Asks what a jump in the times means, unless that has been said. */
function doubtJump(sheet: Sheet, notes: Notes, { line, text }: Cell, answers: Record<string, string>): void {
  if (sheet.options.rollover) return
  if (sheet.assumes) return notes.line('Times out of order, taken as written', line, text)
  const cause = answers['12h'] ? ' Its clock may have 12 hours, with no AM or PM.' : ''
  throw question(line, `${quote(text)} is out of order with the time before it.${cause}`, 'rollover', answers)
}

/**
 * Times with no date. A jump of over half a day, against the way that they run, is a midnight; likewise with an hour.
 * One of up to an hour is a row out of order. Any between the two is asked about.
 */
function byClock(sheet: Sheet, column: Surveyed): Axis {
  const notes = new Notes()
  const read = momentsOf(column)
  const { rollover } = sheet.options
  const inMinutes = isInMinutes(sheet, column, notes)
  const isHourly = inMinutes || column.firstMoment?.lead === 'minutes'
  const onDial = rollover === '12h' && !isHourly
  const [turnS, turn] = isHourly ? [HOUR_S, 'an hour'] : onDial ? [HALF_DAY_S, '12 hours'] : [DAY_S, 'a day']
  notes.say(`The times have no date, so each is taken to be within ${turn} of the one before.`)
  const slipS = isHourly ? HOUR_S / 24 : HOUR_S
  const turnsAboveS = onDial || rollover === 'next' ? slipS : turnS / 2
  const way = (onDial ? column.dialRises : column.rises) < -1 ? -1 : 1
  const checkZone = zoneCheck(sheet, column, notes)
  const firstOffsetS = column.firstMoment?.offsetS ?? 0
  let [last, turns] = [NaN, 0]
  const at: Axis['at'] = (cells, line) => {
    const moment = read(cells)
    if (!moment || moment.clockS === null) return NaN
    checkZone(moment, line)
    const clockS = moment.clockS - ((moment.offsetS ?? firstOffsetS) - firstOffsetS)
    const written = inMinutes && moment.lead === 'either' ? clockS / 60 : clockS
    const seconds = onDial ? written % HALF_DAY_S : written
    const backS = (last - seconds) * way
    if (backS > turnsAboveS) turns += way
    else if (Math.abs(backS) > slipS) {
      const fitsDial = column.fitsDial && !isHourly && isOnDial(last) && isOnDial(seconds)
      const isNoonNewestFirst = fitsDial && column.dialRises < -1 && seconds - last > HALF_DAY_S / 2
      if (backS > 0 || isNoonNewestFirst)
        doubtJump(
          sheet,
          notes,
          { line, text: tidyCell(cells[column.index]) },
          {
            ...(fitsDial && { '12h': 'a 12-hour clock' }),
            ...(backS > 0 && { next: isHourly ? 'the next hour' : 'the next day' }),
            none: 'rows out of order',
          },
        )
    }
    last = seconds
    return seconds + turns * turnS
  }
  return { at, used: [column], mayRestart: !rollover, notes, finish: (earliest) => sinceEarliest(earliest, null) }
}

/** With dates, the hours alone cannot tell which half of a day a log began in. So a 12-hour clock is not mended. */
function noonCheck(sheet: Sheet, clocks: Surveyed, notes: Notes): (dayS: number, clockS: number, line: number) => void {
  let [lastDayS, lastS] = [NaN, NaN]
  return (dayS, clockS, line) => {
    const backS = (lastS - clockS) * (clocks.dialRises < -1 ? -1 : 1)
    const isNoon = dayS === lastDayS && backS > HALF_DAY_S / 2 && isOnDial(lastS) && isOnDial(clockS)
    lastDayS = dayS
    lastS = clockS
    if (!isNoon || sheet.options.rollover === 'none') return
    if (sheet.assumes) return notes.line('Times out of order, taken as written', line)
    const problem = 'its time is out of order. If the clock has 12 hours, write AM or PM after each time.'
    throw question(line, problem, 'rollover', { none: 'rows out of order' })
  }
}

export function byMoments(sheet: Sheet, survey: Survey, first: Surveyed): Axis {
  const own = first.firstMoment
  const distance = ({ index }: Surveyed): number => Math.abs(index - first.index)
  const nearest = survey.columns.toSorted((a, b) => distance(a) - distance(b))
  const second = nearest.find(({ kind, firstMoment: other }) =>
    kind === 'time' && other ? (own?.day ? !first.hasClock && !other.day : other.day !== null) : false,
  )
  const [dates, clocks = dates] = own?.day ? [first, second] : [second, first]
  if (!dates || !clocks) return byClock(sheet, first)
  const order = orderOf(sheet, survey, dates)
  const isSettled = Boolean(sheet.options.dates ?? dates.twoWayDate) || survey.complete
  const [readDay, readClock] = [momentsOf(dates), momentsOf(clocks)]
  const zoneS = sheet.layout.offsetS
  const notes = new Notes()
  const checkNoon = clocks.fitsDial ? noonCheck(sheet, clocks, notes) : null
  const checkZone = zoneCheck(sheet, clocks, notes)
  let baseS: number | undefined
  const at: Axis['at'] = (cells, line) => {
    const clock = readClock(cells)
    const day = (dates === clocks ? clock : readDay(cells))?.day
    if (!clock || !day) return NaN
    if (!isSettled && day.dmy !== day.mdy) throw new ReadAgain({ surveyAll: true })
    if (Number.isNaN(day[order])) {
      const problem = `${quote(tidyCell(cells[dates.index]))} is no date with ${FIRSTS[order]}.`
      throw badLine(line, problem, 'Write every date in one order.')
    }
    checkZone(clock, line)
    checkNoon?.(day[order], clock.clockS ?? NaN, line)
    // Seconds from 1970 would leave too few digits for their fractions.
    baseS ??= day[order]
    return day[order] - baseS + (clock.clockS ?? 0) - (clock.offsetS ?? zoneS ?? 0)
  }
  const zoned = typeof (clocks.firstMoment?.offsetS ?? zoneS) === 'number'
  return {
    at,
    used: [dates, clocks],
    mayRestart: clocks.hasClock && !zoned,
    notes,
    finish: (earliest) => sinceEarliest(earliest, isoOf((baseS ?? 0) + earliest, zoned)),
  }
}
