// Which columns of numbers a column of units is for.
import { unitsByColumn } from '../../../shared/model/table'
import { COUNTER, LIMIT, MEASURED, TIME_NAME, UNIT, VALUE } from './headings'
import { quote } from './notes'
import { question } from './questions'
import type { Sheet } from './sheet'
import type { Surveyed } from './survey'
import { isUnit, meterUnit } from './units'
import { scaleBetween } from './values'

/** Each column of numbers, with its column of units. */
type Pairs = [Surveyed, Surveyed][]

const QUANTITIES: [RegExp, string][] = [
  [TIME_NAME, 's'],
  [/^volt(s|age)?$/i, 'V'],
  [/^(current|amps)$/i, 'A'],
  [/^temp(erature)?$/i, '°C'],
]

/** No unit under test is called mV, in whatever case. */
const PREFIXED = /^[nuµmk][VAWΩ]$/i

const isValue = ({ name }: Surveyed): boolean => VALUE.test(name) || MEASURED.test(name)
const isLimit = ({ name }: Surveyed): boolean => LIMIT.test(name)

export const varies = ({ words }: Surveyed): boolean => new Set([...words].map(meterUnit)).size > 1

/** "Unit" may also head the units under test, and a column of A and F may hold grades. */
export function holdsUnits({ kind, name, words }: Surveyed, left: Surveyed | undefined): boolean {
  const units = [...words].map(meterUnit)
  if (kind !== 'text' || units.length === 0) return false
  if (UNIT.test(name) && VALUE.test(left?.name ?? '')) return true
  const known = units.filter(isUnit)
  const isHeaded = UNIT.test(name.replace(/\d+$/, ''))
  if (isHeaded && units.some((unit) => PREFIXED.test(unit))) return true
  if (isHeaded || /^column \d+$/.test(name)) return known.length > units.length * 0.7
  return new Set(known).size > 1 && units.every((unit) => scaleBetween(unit, known[0] ?? ''))
}

/** False where a column's heading shows that these are not its units. */
function mayHave({ name, unit: stated }: Surveyed, { words }: Surveyed): boolean {
  const own = stated || QUANTITIES.find(([pattern]) => pattern.test(name))?.[1]
  if (!own) return !COUNTER.test(name)
  const known = [...words].map(meterUnit).filter(isUnit)
  if (known.length === 0) return own !== 's'
  return known.some((unit) => scaleBetween(unit, own) ?? (own === '°C' && /^°?[FK]$/.test(unit)))
}

/** The first reading is the usual one. */
function choose({ head, options, assumes }: Sheet, readings: [Pairs, ...Pairs[]]): Pairs {
  const [usual, other] = readings
  if (!other || assumes || head.known) return usual
  const earlier = options.unit ? [options.unit] : []
  const answers = readings.map((pairs) => [
    [...earlier, ...pairs.map(([column, units]) => `${column.name}=${units.name}`)].join(),
    `the units of ${pairs.map(([{ name }]) => name).join(' and ')}`,
  ])
  const problem = `It does not show which columns the units under ${quote(usual[0]?.[1].name ?? '')} are for.`
  throw question(null, problem, 'unit', Object.fromEntries(answers) as Record<string, string>)
}

/** A table has its units all after their numbers, or all before them. */
function bySide(sheet: Sheet, units: Surveyed[], numeric: Surveyed[]): Pairs {
  const sideOf = (nearest: (index: number) => Surveyed | undefined): Pairs =>
    units.flatMap((each) => {
      const column = nearest(each.index)
      return column && mayHave(column, each) ? [[column, each] as Pairs[number]] : []
    })
  const after = sideOf((at) => numeric.findLast(({ index }) => index < at))
  const before = sideOf((at) => numeric.find(({ index }) => index > at))
  const count = (pairs: Pairs): number => new Set(pairs.map(([column]) => column)).size
  if (count(after) !== count(before)) return count(after) > count(before) ? after : before
  return after.length ? choose(sheet, [after, before]) : []
}

/** One column of units is for the value and its limits. While its unit stays the same, a wrong owner scales nothing. */
function bySole(sheet: Sheet, units: Surveyed, numeric: Surveyed[]): Pairs {
  const value = numeric.find(({ name }) => VALUE.test(name)) ?? numeric.find(isValue)
  const fitting = numeric.filter((column) => mayHave(column, units))
  const limits = fitting.filter((column) => isLimit(column) && !column.unit)
  const others = fitting.filter((column) => !isLimit(column))
  const nearest = value ?? others.findLast(({ index }) => index < units.index) ?? others[0]
  const pairsOf = (columns: Surveyed[]): Pairs => [...columns, ...limits].map((column) => [column, units])
  const rivals = others.filter((column) => column !== nearest && !column.unit)
  if (!nearest || value || !rivals.length || !varies(units)) return pairsOf(nearest ? [nearest] : [])
  return choose(sheet, [pairsOf([nearest]), ...rivals.map((each) => pairsOf([each])), pairsOf([...rivals, nearest])])
}

/** By column of numbers, its column of units. */
export function unitColumnsOf(sheet: Sheet, columns: Surveyed[], numeric: Surveyed[]): Map<Surveyed, Surveyed> {
  const given = unitsByColumn(sheet.options.unit)
  const units = columns.filter((column, at) => holdsUnits(column, columns[at - 1]))
  const isFor = (column: Surveyed, { name }: Surveyed): boolean =>
    given.get(column.name) === name || name.toLowerCase().replace(UNIT, '') === column.name.toLowerCase()
  const named = new Map(
    units.flatMap((each) => numeric.filter((column) => isFor(column, each)).map((column) => [column, each] as const)),
  )
  const open = units.filter((each) => ![...named.values()].includes(each))
  const free = numeric.filter((column) => !named.has(column))
  const [first, second] = open
  const placed = second ? bySide(sheet, open, free) : first ? bySole(sheet, first, free) : []
  return new Map([...named, ...placed])
}
