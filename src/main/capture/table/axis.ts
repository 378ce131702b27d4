import { BenchError } from '../../../shared/errors'
import { convert } from '../../../shared/quantity'
import { type Axis, byMoments, sinceEarliest } from './moments'
import { checkDigitClock } from './digit-clock'
import { TIME_NAME } from './headings'
import type { Steps } from './layout'
import { Notes, quote } from './notes'
import { plainNumber } from './numbers'
import { ReadAgain } from './questions'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'
import { isoOf, readDate, readMoment } from './times'
import { scaleBetween, Values } from './values'

const asWritten: Axis['finish'] = () => ({ startedAt: null, place: (at) => at })

function byRow(): Axis {
  let row = 0
  return { at: () => ++row, axis: { name: 'row', unit: '' }, used: [], notes: new Notes(), finish: asWritten }
}

function bySteps({ layout, options }: Sheet, { startS, stepS, index }: Steps): Axis {
  // A grid much finer than the step drops the noise of binary arithmetic.
  const grid = 10 ** Math.max(0, 6 - Math.floor(Math.log10(stepS)))
  const { day, clockS } = readMoment(layout.began ?? '') ?? {}
  const dates = options.dates ? [day?.[options.dates]] : [day?.dmy, day?.mdy]
  const [dayS, other] = new Set(dates.filter((each) => Number.isFinite(each)))
  const startedAt = dayS === undefined || other !== undefined ? null : isoOf(dayS + (clockS ?? 0), false)
  let row = 0
  return {
    at(cells) {
      const count = index === undefined ? row++ : plainNumber(cells[index] ?? '', 'point')
      return Math.round((startS + count * stepS) * grid) / grid
    },
    used: [],
    notes: new Notes(),
    finish: () => ({ startedAt, place: (at) => at }),
  }
}

function byNumbers(sheet: Sheet, survey: Survey, column: Surveyed): Axis {
  const values = new Values(sheet, survey, column)
  const { unit, notes } = values
  const { name, firstNumber } = column
  const start = Math.min(...[firstNumber?.point ?? NaN, firstNumber?.comma ?? NaN].filter(Number.isFinite))
  const scale = unit ? scaleBetween(unit, 's') : null
  const common = { used: [column], notes }
  const unixPower = [0, -3, -6].find(
    (power) => start * 10 ** power > 1e9 && start * 10 ** power < 4e9 && (!unit || scale?.power === power),
  )
  if (TIME_NAME.test(name) && unixPower !== undefined) {
    const unix = { power: unixPower, factor: 1 }
    const at: Axis['at'] = (cells, line) => values.read(cells, line, unix)
    return { ...common, at, finish: (earliest) => sinceEarliest(earliest, isoOf(earliest, true)) }
  }
  checkDigitClock(sheet, survey, column, notes)
  const asDate = !unit && /time|date|zeit|temps/i.test(name) && readDate(String(start))?.day
  if (asDate) {
    const day = isoOf(asDate.dmy, false).slice(0, 10)
    notes.say(
      `${quote(name)} is charted as a plain number, but could be a spreadsheet's count of days, from ${day}. If it is, head the column "date"; if not, give it a unit, as in "time (s)".`,
    )
  }
  const written = { ...common, mayRestart: scale !== null || TIME_NAME.test(name), finish: asWritten }
  if (!scale) return { ...written, at: (cells, line) => values.read(cells, line), axis: { name, unit } }
  return { ...written, at: (cells, line) => values.read(cells, line, scale) }
}

/** An axis that holds only if its column only rises or only falls, as a swept setting does. */
function ifSwept(sheet: Sheet, survey: Survey, column: Surveyed): Axis {
  const axis = byNumbers(sheet, survey, column)
  let [last, way] = [NaN, 0]
  const at: Axis['at'] = (cells, line) => {
    const here = axis.at(cells, line)
    if (Number.isNaN(here)) return here
    way ||= Math.sign(here - last)
    if ((here - last) * way <= 0) throw new ReadAgain({ unswept: [...(sheet.lessons.unswept ?? []), column.index] })
    return (last = here)
  }
  return { ...axis, at }
}

function withFraction(sheet: Sheet, survey: Survey, axis: Axis): Axis {
  const column = survey.columns.find(({ index }) => index === sheet.layout.fraction)
  if (!column) return axis
  const values = new Values(sheet, survey, column)
  const at: Axis['at'] = (cells, line) => axis.at(cells, line) + values.read(cells, line)
  return { ...axis, at, used: [...axis.used, column] }
}

/** The column asked for, or else the format's own, a time, a first column that was swept, or the row's number. */
export function axisOf(sheet: Sheet, survey: Survey): Axis {
  const { options, layout, lessons } = sheet
  const { columns } = survey
  const by = (column: Surveyed): Axis => (column.kind === 'time' ? byMoments : byNumbers)(sheet, survey, column)
  const usable = columns.filter(({ kind }) => kind !== 'text')
  const asked = usable.find(({ name }) => name.toLowerCase() === options.x?.toLowerCase())
  if (asked) return by(asked)
  // An earlier import of a format that now has a reader knew its columns by other names.
  if (options.x && options.x !== 'row' && !sheet.assumes) {
    const next = `Chart it against one of ${[...usable.map(({ name }) => name), 'row'].join(', ')}.`
    throw new BenchError('input', `It has no column ${quote(options.x)} of numbers or times.`, next)
  }
  if (options.x === 'row' || layout.x === 'row') return byRow()
  if (typeof layout.x === 'object') return bySteps(sheet, layout.x)
  const own = usable.find(({ index }) => index === layout.x)
  if (own) return withFraction(sheet, survey, by(own))

  const numeric = usable.filter(({ kind }) => kind === 'number')
  const maySweep = ({ index }: Surveyed): boolean => !lessons.unswept?.includes(index)
  const [first, second] = numeric
  const timed =
    second && numeric.find(({ name, unit }) => TIME_NAME.test(name) && (!unit || convert({ value: 1, unit }, 's')))
  const dated = usable.find(({ kind }) => kind === 'time')
  // A date alone, beside a running time, says only on what day the log was taken.
  if (timed && (!dated || (usable.length === numeric.length + 1 && !dated.hasClock))) {
    if (timed.name.length > 1 || timed.unit) return by(timed)
    if (maySweep(timed)) return ifSwept(sheet, survey, timed)
  }
  if (dated) return by(dated)
  return second && first && first === columns[0] && maySweep(first) ? ifSwept(sheet, survey, first) : byRow()
}
