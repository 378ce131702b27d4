import { type Band, bandIn, unitBeside } from '../limit'
import { convert, tidy } from '../quantity'
import type { RunSummary, Verdict } from './run'

/** One attempt's reading. Of a sweep, it is the point with the least margin. */
export interface TrendPoint {
  run: RunSummary
  attempt: number
  /** Null for no reading, or an overload. */
  value: number | null
  verdict: Verdict
  marginal: boolean
  /** The limit that held in that run, in the trend's unit. */
  limit: Band | null
  /** Whether the operator typed it. */
  reported: boolean
  /** A command reported it. */
  byCommand: boolean
}

/** One measurement of one step, across runs. */
export interface Trend {
  key: string
  name: string
  unit: string
  /** The step's words. */
  step: string
  swept: boolean
  requirements: string[]
  /** Oldest first. None, if another trend was asked for. */
  points: TrendPoint[]
}

export interface Trends {
  trends: Trend[]
  /** Why each run that is left out is. */
  omitted: string[]
}

/** A trend in the unit that its latest limit was written in. */
export function inLimitsUnit(trend: Trend): Trend {
  const unit = unitBeside(trend.points.findLast(({ limit }) => limit)?.limit ?? null, trend.unit)
  if (unit === trend.unit) return trend
  const points = trend.points.map(({ value, limit, ...point }) => ({
    ...point,
    value: value === null ? null : convert({ value, unit: trend.unit }, unit),
    limit: limit && bandIn(limit, trend.unit, unit),
  }))
  return { ...trend, unit, points }
}

/** The distance to the nearer bound. It is negative outside the limit. */
export function marginOf({ value, limit }: Pick<TrendPoint, 'value' | 'limit'>): number | null {
  if (value === null || !limit) return null
  return tidy(Math.min(value - (limit.min ?? -Infinity), (limit.max ?? Infinity) - value))
}

/** The slope of the least-squares line through the readings, for each step from one to the next. */
export function driftOf(points: Pick<TrendPoint, 'value'>[]): number | null {
  const values = points.flatMap(({ value }) => value ?? [])
  // Two readings give a difference, and not yet a drift.
  if (values.length < 3) return null
  const [middle, first = 0] = [(values.length - 1) / 2, values[0]]
  const sum = (term: (value: number, offset: number) => number): number =>
    values.reduce((total, value, index) => total + term(value, index - middle), 0)
  return tidy(sum((value, offset) => (value - first) * offset) / sum((_, offset) => offset ** 2))
}
