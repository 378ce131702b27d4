// The statistics of some values against their limits.
import { bin } from 'd3-array'
import { extent, mean, sampleStandardDeviation } from 'simple-statistics'
import type { Bin, Distribution } from '../../../shared/model/lot'
import { tidy } from '../../../shared/quantity'

/** The normal quantile for a two-sided 95 % interval. */
const Z_95 = 1.959964

export interface Sample {
  value: number
  failed: boolean
}

type Spread = Pick<Distribution, 'min' | 'max' | 'mean' | 'stdev'>
type Capability = Pick<Distribution, 'cp' | 'cpk' | 'cpkInterval'>

export const NO_CAPABILITY: Capability = { cp: null, cpk: null, cpkInterval: null }

export function spreadOf(values: number[]): Spread {
  const [min, max] = extent(values)
  // Rounding in the mean would give equal values a tiny spread, and so a huge capability.
  if (min === max) return { min, max, mean: min, stdev: values.length > 1 ? 0 : null }
  return { min, max, mean: mean(values), stdev: sampleStandardDeviation(values) }
}

/** Cp needs both bounds. Cpk is taken to the nearer one, or the only one. Its interval is Bissell's (1990). */
export function capabilityOf(spread: Spread, count: number, lower: number | null, upper: number | null): Capability {
  const { stdev } = spread
  if (!stdev || (lower === null && upper === null)) return NO_CAPABILITY
  const cpk = Math.min((upper ?? Infinity) - spread.mean, spread.mean - (lower ?? -Infinity)) / (3 * stdev)
  const margin = Z_95 * Math.sqrt(1 / (9 * count) + cpk ** 2 / (2 * (count - 1)))
  const cp = lower === null || upper === null ? null : (upper - lower) / (6 * stdev)
  return { cp, cpk, cpkInterval: [cpk - margin, cpk + margin] }
}

/** Bins of one width, at round numbers, as many as Sturges' rule gives. */
export function binsOf(samples: Sample[]): Bin[] {
  const binned = bin<Sample, number>().value(({ value }) => value)(samples)
  return binned.map((held) => ({
    from: tidy(held.x0 ?? NaN),
    to: tidy(held.x1 ?? NaN),
    count: held.length,
    failed: held.filter(({ failed }) => failed).length,
  }))
}
