import { besideLimit, readingIn } from '../../shared/beside-limit'
import { type Limit, within } from '../../shared/limit'
import type { Attempt, Counted, Measurement, Sweep } from '../../shared/model/run'
import { countOf, quantitiesOf } from '../../shared/points'
import { prefixFor } from '../../shared/prefixed'
import { convert, OVERLOAD } from '../../shared/quantity'

const DIGITS = 5

export interface Bounds {
  min: number | null
  max: number | null
}

/** A limit's bounds in a reading's unit; null if it has none that can be drawn. */
export function boundsOf(limit: Limit | null, unit: string): Bounds | null {
  if (limit?.kind !== 'band') return null
  const inUnit = (value: number | null): number | null =>
    value === null ? null : convert({ value, unit: limit.unit }, unit)
  const bounds = { min: inUnit(limit.min), max: inUnit(limit.max) }
  return bounds.min === null && bounds.max === null ? null : bounds
}

export function plottable({ value }: Measurement): number | null {
  return typeof value === 'number' && Math.abs(value) < OVERLOAD ? value : null
}

/** A time or a frequency with no limit to take a unit from, under the prefix that keeps it short. */
export function withPrefix(reading: Measurement): Measurement {
  const { value, unit, limit, warn } = reading
  if (limit || warn || typeof value !== 'number' || !(unit === 'Hz' || (unit === 's' && value < 1))) return reading
  return readingIn(reading, prefixFor(value).prefix + unit)
}

/** A reading's digits. It is shortened, unless that would carry it across a bound. */
export function digits({ value, unit, limit, warn }: Measurement): string {
  if (typeof value !== 'number') return value ?? 'No reading'
  const short = Number.isInteger(value) ? value : Number(value.toPrecision(DIGITS))
  const crosses = [limit, warn].some((each) => {
    const bounds = boundsOf(each, unit)
    const band = bounds && { ...bounds, kind: 'band' as const, unit, text: '' }
    return band && within(band, short) !== within(band, value)
  })
  return String(crosses ? value : short)
}

export const labelled = (name: string, unit: string): string => (unit ? `${name} (${unit})` : name)

/** One measured quantity over one sweep or repeat. */
export interface Plot extends Counted {
  key: string
  name: string
  unit: string
  sweep: Sweep
  /** While a long run is under way, a selection of those that were taken. */
  points: Measurement[]
}

/** An attempt's plots, those with a limit first. */
export function plotsOf(attempt: Attempt): Plot[] {
  return [...quantitiesOf(attempt)]
    .flatMap(([key, readings]) => {
      const points = readings.map(besideLimit)
      const [first] = points
      const sweep = attempt.sweeps[first?.point?.sweep ?? -1]
      const counted = attempt.thinned?.[key] ?? countOf(points)
      if (!first || !sweep) return []
      // A command's series share one sweep, and each is as long as it is.
      const own = sweep.reported ? { ...sweep, points: counted.taken } : sweep
      return [{ key, name: first.name, unit: first.unit, sweep: own, points, ...counted }]
    })
    .toSorted((a, b) => Number(!a.points[0]?.limit) - Number(!b.points[0]?.limit))
}
