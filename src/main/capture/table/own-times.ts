// A table in which each channel has a time column of its own, as in t1, V1, t2, V2.
import type { Axis } from './moments'
import { Notes } from './notes'
import { question, ReadAgain } from './questions'
import { type Batch, tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'
import { scaleBetween, Values } from './values'

const TIME_WORD = /(?<![a-z])(timestamp|datetime|time|zeit|temps|t)(?![a-z])/i
/** What tells one time column from another: 2, B or CH2. */
const TAG = /^(\p{L}*\d+|\p{L})?$/u
/** A column of durations goes up and down. One of times nearly always rises. */
const RISES_PER_FALL = 10

interface Group {
  time: Surveyed
  channels: Surveyed[]
  secondsOf(cells: string[], line: number): number
  last: number
  rises: number
  falls: number
  /** The most that its times differ from those of the axis. */
  driftS: number
}

function timeWordOf({ name, unit, kind }: Surveyed): string | undefined {
  const word = TIME_WORD.exec(name)?.[0]
  // T1 with no unit is a temperature.
  const isTime = kind === 'time' || (kind === 'number' && (unit ? scaleBetween(unit, 's') : word !== 'T'))
  return isTime && TAG.test(name.replace(TIME_WORD, '').replace(/[\W_]/g, '')) ? word?.toLowerCase() : undefined
}

function secondsIn(sheet: Sheet, survey: Survey, column: Surveyed): Group['secondsOf'] {
  if (column.kind === 'time')
    return (cells) => {
      const moment = column.moment(tidyCell(cells[column.index]))
      if (!moment) return NaN
      const { day, clockS, offsetS } = moment
      return (
        (day ? day[sheet.options.dates ?? (column.misfits.dmy ? 'mdy' : 'dmy')] : 0) + (clockS ?? 0) - (offsetS ?? 0)
      )
    }
  const values = new Values(sheet, survey, column)
  const scale = scaleBetween(values.unit, 's') ?? undefined
  return (cells, line) => values.read(cells, line, scale)
}

function groupsOf(sheet: Sheet, survey: Survey, axis: Axis): Group[] {
  const word = sheet.head.known ? undefined : axis.used.map(timeWordOf).find(Boolean)
  const times = survey.columns.filter((column) => word && timeWordOf(column) === word)
  const numeric = survey.columns.filter((column) => column.kind === 'number' && !times.includes(column))
  const timesLead = numeric.some(({ index }) => index > (times.at(-1)?.index ?? 0))
  const timeOf = ({ index }: Surveyed): Surveyed | undefined =>
    timesLead ? times.findLast((time) => time.index < index) : times.find((time) => time.index > index)
  const groups = times.map((time) => ({
    time,
    channels: numeric.filter((column) => timeOf(column) === time),
    secondsOf: secondsIn(sheet, survey, time),
    last: NaN,
    rises: 0,
    falls: 0,
    driftS: 0,
  }))
  return groups.length > 1 && groups.every(({ channels }) => channels.length) ? groups : []
}

const namesOf = ({ channels }: Group): string => channels.map(({ name }) => name).join(', ')

export class OwnTimes {
  readonly notes = new Notes()
  /** The columns that cannot be charted against the axis. */
  readonly apart: Surveyed[]
  private readonly groups: Group[]
  private readonly own: Group | undefined

  constructor(
    private readonly sheet: Sheet,
    survey: Survey,
    axis: Axis,
  ) {
    this.groups = groupsOf(sheet, survey, axis)
    this.own = this.groups.find(({ time }) => axis.used.includes(time))
    const apart = this.groups.filter(({ time }) => sheet.lessons.otherTimes?.includes(time.index))
    this.apart = apart.flatMap(({ time, channels }) => [time, ...channels])
    for (const group of apart)
      this.notes.say(`To chart ${namesOf(group)}, import the file again, against ${group.time.name}.`)
  }

  add({ rows, lines }: Batch): void {
    if (!this.own || this.apart.length) return
    for (const [row, cells] of rows.entries()) {
      const line = lines[row] as number
      const axisS = this.own.secondsOf(cells, line)
      for (const group of this.groups) {
        const seconds = group === this.own ? axisS : group.secondsOf(cells, line)
        if (Number.isNaN(seconds)) continue
        group.driftS = Math.max(group.driftS, Number.isNaN(axisS) ? Infinity : Math.abs(seconds - axisS))
        group.rises += Number(seconds > group.last)
        group.falls += Number(seconds < group.last)
        group.last = seconds
      }
    }
  }

  /** A scanner reads its channels one after the other, so times within half a step of the axis are the same row's. */
  check(stepS: number): void {
    const { own, groups, sheet } = this
    const runs = ({ rises, falls }: Group): boolean => Math.max(rises, falls) > Math.min(rises, falls) * RISES_PER_FALL
    const others = groups.filter((group) => group.driftS > 0 && runs(group))
    const apart = others.filter(({ driftS }) => driftS >= stepS / 2)
    if (!own || apart.length === 0) {
      for (const group of others)
        this.notes.say(`The times of ${namesOf(group)} are within half a step of ${own?.time.name}, which is used.`)
      return
    }
    if (sheet.options.x || sheet.assumes) throw new ReadAgain({ otherTimes: apart.map(({ time }) => time.index) })
    const problem = `Its channels have different times, under ${[own, ...apart].map(({ time }) => time.name).join(' and ')}.`
    throw question(null, problem, 'x', {
      ...Object.fromEntries(
        [own, ...apart].map((group) => [group.time.name, `${namesOf(group)} against ${group.time.name}`]),
      ),
      row: 'all columns in the order of the file',
    })
  }
}
