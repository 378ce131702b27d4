// The statistics of some values against their limits.
import { bin, deviation, extent, fsum, range, thresholdSturges, tickStep } from 'd3-array'
import type { Bin, Distribution } from '../../../shared/model/lot'

/** The normal quantile for a two-sided 95 % interval. */
const Z_95 = 1.959964
/** How many widths of the limits a reading may lie outside them, and still be drawn. */
const FAR_WIDTHS = 2
/** Bins are made at most this much narrower to fit between the limits. */
const MAX_NARROWING = 10
/** Values that differ by less than this share differ only by rounding. */
const NOISE = 1e-9

export interface Sample {
  value: number
  failed: boolean
}

type Spread = Pick<Distribution, 'min' | 'max' | 'mean' | 'stdev'>
type Capability = Pick<Distribution, 'cp' | 'cpk' | 'cpkInterval'>

export const NO_CAPABILITY: Capability = { cp: null, cpk: null, cpkInterval: null }

export function spreadOf(values: number[]): Spread {
  const [min = NaN, max = NaN] = extent(values)
  // Rounding in the mean would give equal values a tiny spread, and so a huge capability.
  if (min === max) return { min, max, mean: min, stdev: values.length > 1 ? 0 : null }
  return { min, max, mean: fsum(values) / values.length, stdev: deviation(values) ?? null }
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

/** A dead board's 0 V would squeeze all the other units into one bar. So a failure that far out is in no bin. */
export function chartable(samples: Sample[], lower: number | null, upper: number | null): Sample[] {
  const passed = samples.filter(({ failed }) => !failed)
  if (passed.length === 0) return samples
  const [low = NaN, high = NaN] = extent([
    ...passed.map(({ value }) => value),
    ...[lower, upper].filter((at) => at !== null),
  ])
  const reach = FAR_WIDTHS * (high - low) || Infinity
  return samples.filter(({ value }) => value >= low - reach && value <= high + reach)
}

/** Bins of one width, about as many as Sturges' rule gives. Each limit is an edge, so that no bar lies across one. */
export function binsOf(samples: Sample[], lower: number | null, upper: number | null): Bin[] {
  const values = samples.map(({ value }) => value)
  const [min = NaN, max = NaN] = extent(values)
  if (max - min <= NOISE * Math.abs(max)) return [binOf(min, max, samples)]
  const step = tickStep(min, max, thresholdSturges(values))
  const band = lower === null || upper === null ? 0 : upper - lower
  const width = band > step / MAX_NARROWING ? band * tickStep(0, 1, Math.max(1, band / step)) : step
  const origin = [upper, lower].find((at) => at !== null && Math.abs(at - min) * NOISE < width) ?? 0
  const [first, last] = [Math.floor((min - origin) / width) - 1, Math.floor((max - origin) / width) + 2]
  // To the nearest millionth of a bin, so that an edge at zero is zero.
  const decimals = Math.min(100, Math.max(0, 6 - Math.floor(Math.log10(width))))
  const edges = range(first, last + 1).map((at) => Number((origin + at * width).toFixed(decimals)))
  // A reading at the upper limit passes, so it belongs to the bin below.
  const binned = bin<Sample, number>()
    .value(({ value }) => (value === upper ? value - width / 2 : value))
    .domain([Math.min(...edges), Math.max(...edges)])
    .thresholds(edges.slice(1, -1))(samples)
  const isHeld = (held: Sample[]): boolean => held.length > 0
  return binned
    .slice(binned.findIndex(isHeld), binned.findLastIndex(isHeld) + 1)
    .map((held) => binOf(held.x0 ?? NaN, held.x1 ?? NaN, held))
}

function binOf(from: number, to: number, held: Sample[]): Bin {
  return { from, to, count: held.length, failed: held.filter(({ failed }) => failed).length }
}
