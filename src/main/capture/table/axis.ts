import { BenchError } from '../../../shared/errors'
import type { SeriesInfo } from '../../../shared/model/capture'
import { convert, tidy } from '../../../shared/quantity'
import { readValues, type Sheet, type Typed } from './columns'
import { badLine, Notes, quote } from './notes'
import { paced } from './pace'
import { type DateOrder, DAY_S, type Moment, momentIn } from './times'

/** What the rows are charted against. A row with NaN has no place. */
export interface Axis extends Pick<SeriesInfo, 'startedAt' | 'axis'> {
  at: Float64Array
  used: Typed[]
}

const TIME_NAME =
  /^(t|(host|elapsed|unix|epoch)?[ _]?(time|timestamp|date|datetime|zeit|temps)|elapsed|epoch|seconds|millis)([ _](utc|m?s|us|sec))?$/i

const isNumber = (value: number): boolean => !Number.isNaN(value)
const earliest = (at: Float64Array): number => at.reduce((least, value) => (value < least ? value : least), Infinity)
const microseconds = (seconds: number): number => Math.round(seconds * 1e6) / 1e6

/** A time with no zone stays without one, and so is shown as it was written. */
function since(seconds: Float64Array, zoned: boolean, used: Typed[], baseS: number = 0): Axis {
  const start = earliest(seconds)
  const iso = new Date(Math.round((baseS + start) * 1000)).toISOString()
  return { at: seconds.map((each) => microseconds(each - start)), startedAt: zoned ? iso : iso.slice(0, -1), used }
}

function orderOf({ options, body }: Sheet, moments: (Moment | null)[], column: Typed): DateOrder {
  const firstWithout = (order: DateOrder): number => moments.findIndex((each) => Number.isNaN(each?.day?.[order]))
  const refuse = (row: number, problem: string, next: string): BenchError =>
    badLine(body[row]?.line ?? 1, `${quote(body[row]?.cells[column.index] ?? '')} ${problem}.`, next)
  const [notDmy, notMdy] = [firstWithout('dmy'), firstWithout('mdy')]
  const order = options.dates ?? (notDmy >= 0 && (notMdy < 0 || notDmy < notMdy) ? 'mdy' : 'dmy')
  const wrong = order === 'dmy' ? notDmy : notMdy
  if (wrong >= 0)
    throw refuse(
      wrong,
      `is no date with the ${order === 'dmy' ? 'day' : 'month'} first`,
      'Write every date in one order.',
    )
  const unsure = moments.findIndex((each) => each?.day && each.day.dmy !== each.day.mdy)
  if (options.dates || notDmy >= 0 || notMdy >= 0 || unsure < 0) return order
  const next = 'Import it with its order: `--dates dmy` for the day first, `--dates mdy` for the month first.'
  throw refuse(unsure, 'could have the day or the month first', next)
}

/** Times of day with no date: a jump of over half a day, against the way that they run, is a midnight. */
function unwrap(seconds: Float64Array): Float64Array {
  const known = seconds.filter(isNumber)
  const way = known.reduce((sum, each, index) => sum + Math.sign(each - (known[index - 1] ?? each)), 0) < -1 ? -1 : 1
  let [last, days] = [NaN, 0]
  return seconds.map((each) => {
    if ((last - each) * way > DAY_S / 2) days += way
    if (isNumber(each)) last = each
    return each + days * DAY_S
  })
}

async function byMoments(sheet: Sheet, first: Typed): Promise<Axis> {
  const read = async (column: Typed): Promise<(Moment | null)[]> => {
    const moments: (Moment | null)[] = []
    await paced(sheet.body, ({ cells }) => moments.push(momentIn(column, cells[column.index] ?? '')))
    return moments
  }
  const own = await read(first)
  const sample = own.find(Boolean)
  const completes = ({ index, kind, name }: Typed): boolean => {
    const other = kind === 'time' && momentIn({ name }, sheet.body[own.indexOf(sample ?? null)]?.cells[index] ?? '')
    return other ? (sample?.day ? !sample.clockS && !other.day : other.day !== null) : false
  }
  const second = sheet.columns.find(completes)
  const others = second ? await read(second) : own
  const [days, clocks, dated] = sample?.day ? [own, others, first] : [others, own, second ?? first]
  const used = second ? [first, second] : [first]
  const order = orderOf(sheet, days, dated)
  const baseS = days.find((each) => each?.day)?.day?.[order]
  if (baseS === undefined) {
    const seconds = unwrap(Float64Array.from(clocks, (each) => each?.clockS ?? NaN))
    sheet.notes.say('The times have no date, so each is taken to be within a day of the one before.')
    return { ...since(seconds, false, used), startedAt: null }
  }
  const seconds = Float64Array.from(clocks, (clock, row) =>
    clock ? (days[row]?.day?.[order] ?? NaN) - baseS + (clock.clockS ?? 0) - (clock.offsetS ?? 0) : NaN,
  )
  return since(seconds, typeof clocks.find(Boolean)?.offsetS === 'number', used, baseS)
}

async function byNumbers(sheet: Sheet, column: Typed): Promise<Axis> {
  const { values, unit } = await readValues(sheet, column)
  const [start, used, { name }] = [earliest(values), [column], column]
  const factor = unit ? convert({ value: 1, unit }, 's') : null
  if (TIME_NAME.test(name)) {
    const perS = [1, 1e3, 1e6].find(
      (each) => start / each > 1e9 && start / each < 4e9 && (!unit || factor === 1 / each),
    )
    if (perS)
      return since(
        values.map((each) => each / perS),
        true,
        used,
      )
  }
  const asDate = !unit && /time|date|zeit|temps/i.test(name) && momentIn({ name: 'date' }, String(start))?.day
  if (asDate) {
    const day = new Date(asDate.dmy * 1000).toISOString().slice(0, 10)
    sheet.notes.say(
      `${quote(name)} is charted as a plain number, but could be a spreadsheet's count of days, from ${day}. If it is, head the column "date"; if not, give it a unit, as in "time (s)".`,
    )
  }
  if (factor === null) return { at: values, startedAt: null, axis: { name, unit }, used }
  return { at: factor === 1 ? values : values.map((each) => tidy(each * factor)), startedAt: null, used }
}

/** Whether a column only rises or only falls, as a swept setting does. */
async function isSwept(sheet: Sheet, column: Typed): Promise<boolean> {
  const quiet = { ...sheet, notes: new Notes() }
  const values = (await readValues(quiet, column)).values.filter(isNumber)
  return [1, -1].some((way) => values.every((value, row) => row === 0 || (value - (values[row - 1] ?? 0)) * way > 0))
}

/** The column asked for, or else a time, or else a first column that was swept, or else the row's number. */
export async function readAxis(sheet: Sheet): Promise<Axis> {
  const { columns, options, body } = sheet
  const numeric = columns.filter(({ kind }) => kind === 'number')
  const usable = columns.filter(({ kind }) => kind !== 'text')
  let chosen = usable.find(({ name }) => name.toLowerCase() === options.x?.toLowerCase())
  if (options.x && !chosen && options.x !== 'row') {
    const next = `Chart it against one of ${[...usable.map(({ name }) => name), 'row'].join(', ')}.`
    throw new BenchError('input', `It has no column ${quote(options.x)} of numbers or times.`, next)
  }
  if (!options.x) {
    const [first, second] = numeric
    const timed =
      second && numeric.find(({ name, unit }) => TIME_NAME.test(name) && (!unit || convert({ value: 1, unit }, 's')))
    const dated = columns.find(({ kind }) => kind === 'time')
    // A date alone, beside a running time, says only on what day the log was taken.
    const coarse =
      dated &&
      usable.length === numeric.length + 1 &&
      !body.slice(0, 100).some(({ cells }) => momentIn(dated, cells[dated.index] ?? '')?.clockS)
    const named = timed && (timed.name.length > 1 || timed.unit || (await isSwept(sheet, timed))) ? timed : undefined
    chosen = (coarse ? named : undefined) ?? dated ?? named
    if (!chosen && second && first?.index === 0 && (await isSwept(sheet, first))) chosen = first
  }
  if (chosen) return chosen.kind === 'time' ? byMoments(sheet, chosen) : byNumbers(sheet, chosen)
  return {
    at: Float64Array.from(body, (_, row) => row + 1),
    startedAt: null,
    axis: { name: 'row', unit: '' },
    used: [],
  }
}
