// An axis of dates and times of day.
import type { SeriesInfo } from '../../../shared/model/capture'
import { badLine, Notes, quote } from './notes'
import { question, ReadAgain } from './questions'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'
import { DAY_S, type DateOrder, isoOf, type Moment } from './times'

/** What the rows are charted against. */
export interface Axis extends Pick<SeriesInfo, 'axis'> {
  /** Is given each row in turn. A row with NaN has no place. */
  at(cells: string[], line: number): number
  used: Surveyed[]
  notes: Notes
  /** Once the least of `at` is known: when the table began, and where each `at` is on its chart. */
  finish(earliest: number): { startedAt: string | null; place(at: number): number }
}

const HOUR_S = 3600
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
  if (!twoWayClock || options.clock) return options.clock === 'mm:ss'
  const heading = layout.headers.map(({ cells }) => cells[index] ?? '').join(' ')
  if (/(?<![a-z:])m(m|in)?:s(s|ec)?\b/i.test(heading)) return true
  if (/(?<![a-z])hh?:m(m|in)|uhrzeit|time of day|heure/i.test(heading) || passesMidnight) return false
  const problem = `${quote(twoWayClock.text)} could be hours and minutes, or minutes and seconds.`
  if (!assumes)
    throw question(twoWayClock.line, problem, 'clock', { 'hh:mm': 'hours and minutes', 'mm:ss': 'minutes and seconds' })
  notes.say(`${problem} It is charted as hours and minutes.`)
  return false
}

/** Times with no date. A jump of over half a day, against the way that they run, is a midnight; likewise with an hour. */
function byClock(sheet: Sheet, column: Surveyed): Axis {
  const notes = new Notes()
  const read = momentsOf(column)
  const inMinutes = isInMinutes(sheet, column, notes)
  const turnS = inMinutes || column.firstMoment?.lead === 'minutes' ? HOUR_S : DAY_S
  notes.say(
    `The times have no date, so each is taken to be within ${turnS === DAY_S ? 'a day' : 'an hour'} of the one before.`,
  )
  const way = column.rises < -1 ? -1 : 1
  let [last, turns] = [NaN, 0]
  const at: Axis['at'] = (cells) => {
    const moment = read(cells)
    if (!moment || moment.clockS === null) return NaN
    const seconds = inMinutes && moment.lead === 'either' ? moment.clockS / 60 : moment.clockS
    if ((last - seconds) * way > turnS / 2) turns += way
    last = seconds
    return seconds + turns * turnS
  }
  return { at, used: [column], notes, finish: (earliest) => sinceEarliest(earliest, null) }
}

export function byMoments(sheet: Sheet, survey: Survey, first: Surveyed): Axis {
  const own = first.firstMoment
  const second = survey.columns.find(({ kind, firstMoment: other }) =>
    kind === 'time' && other ? (own?.day ? !first.hasClock && !other.day : other.day !== null) : false,
  )
  const [dates, clocks = dates] = own?.day ? [first, second] : [second, first]
  if (!dates || !clocks) return byClock(sheet, first)
  const order = orderOf(sheet, survey, dates)
  const isSettled = Boolean(sheet.options.dates ?? dates.twoWayDate) || survey.complete
  const [readDay, readClock] = [momentsOf(dates), momentsOf(clocks)]
  const zoneS = sheet.layout.offsetS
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
    // Seconds from 1970 would leave too few digits for their fractions.
    baseS ??= day[order]
    return day[order] - baseS + (clock.clockS ?? 0) - (clock.offsetS ?? zoneS ?? 0)
  }
  const zoned = typeof (clocks.firstMoment?.offsetS ?? zoneS) === 'number'
  return {
    at,
    used: [dates, clocks],
    notes: new Notes(),
    finish: (earliest) => sinceEarliest(earliest, isoOf((baseS ?? 0) + earliest, zoned)),
  }
}
