// A lot's figures in words, and a histogram's geometry: the same in the console, on a terminal and in a report.
import { scaleLinear } from 'd3-scale'
import type { Distribution, Lot } from './model/lot'

/** Rounded down, so that a lot with a failure never reads 100 %. */
export const percent = (share: number | null): string =>
  share === null ? 'none' : `${Math.floor(share * 1000 + 1e-9) / 10} %`

/** Rounded down, so that 1.326 does not meet a target of 1.33. */
export const index = (value: number | null): string =>
  value === null ? '–' : (Math.floor(value * 100 + 1e-9) / 100).toFixed(2)

export const lotTitle = ({ name }: Pick<Lot, 'name'>): string => (name === null ? 'Units in no lot' : `Lot ${name}`)

export function describeCounts({
  passed,
  failed,
  inconclusive,
}: Pick<Lot, 'passed' | 'failed' | 'inconclusive'>): string {
  return `${passed} passed, ${failed} failed, ${inconclusive} inconclusive`
}

export function describeDistribution({ step, variant, limit }: Distribution): string {
  return [`step ${step}`, variant && `variant ${variant}`, limit ?? 'no limit'].filter(Boolean).join(', ')
}

/** The mean is given to as many decimals as three digits of the spread have. */
export function figuresOf(found: Distribution): [name: string, text: string][] {
  const { count, mean, stdev, unit, cp, cpk, cpkInterval } = found
  const digits = stdev && mean ? 3 + Math.floor(Math.log10(Math.abs(mean))) - Math.floor(Math.log10(stdev)) : 7
  const quantity = (value: number, precision: number): string =>
    `${Number(value.toPrecision(Math.min(15, Math.max(1, precision))))} ${unit}`.trim()
  return [
    ['Units', String(count)],
    ['Mean', quantity(mean, digits)],
    ['Std. dev.', stdev === null ? '–' : quantity(stdev, 3)],
    ['Cp', index(cp)],
    ['Cpk', index(cpk)],
    ['Its 95 % interval', cpkInterval?.map(index).join(' to ') ?? '–'],
  ]
}

export const HISTOGRAM = { width: 420, height: 132, top: 18, base: 112 }
const SIDE = 26
const LEAST_BAR = 3
const DIGIT_WIDTH = 7

export interface Histogram {
  /** The failed readings are the top part of a bar. `count` is empty where it would not fit above it. */
  bars: { x: number; width: number; y: number; height: number; failedHeight: number; count: string; label: string }[]
  limits: { x: number; label: string; anchor: 'start' | 'end' }[]
  ticks: { x: number; label: string }[]
}

export function histogramOf({ bins, lower, upper, unit }: Distribution): Histogram {
  const { width, top, base } = HISTOGRAM
  const ends = [bins[0]?.from, bins.at(-1)?.to, lower, upper].filter((end) => typeof end === 'number')
  const [low, high] = [Math.min(...ends), Math.max(...ends)]
  const pad = (high - low) * 0.04 || Math.abs(low) * 0.01 || 1
  const x = scaleLinear([low - pad, high + pad], [SIDE, width - SIDE])
  const tall = scaleLinear([0, Math.max(...bins.map(({ count }) => count))], [0, base - top - 10])
  const heightOf = (count: number): number => (count ? Math.max(LEAST_BAR, tall(count)) : 0)
  const bars = bins
    .filter(({ count }) => count > 0)
    .map(({ from, to, count, failed }) => {
      const [wide, height] = [Math.max(LEAST_BAR, x(to) - x(from) - 1), heightOf(count)]
      const label = `${`${from} to ${to} ${unit}`.trim()}: ${count}${failed ? `, of which ${failed} failed` : ''}`
      return {
        x: (x(from) + x(to) - wide) / 2,
        width: wide,
        y: base - height,
        height,
        failedHeight: heightOf(failed),
        count: wide >= DIGIT_WIDTH * String(count).length ? String(count) : '',
        label,
      }
    })
  const isNarrow = lower !== null && upper !== null && x(upper) - x(lower) < width / 3
  const limits = [lower, upper].flatMap((bound, side) => {
    if (bound === null) return []
    const anchor = (isNarrow ? side === 0 : x(bound) > width / 2) ? ('end' as const) : ('start' as const)
    return { x: x(bound), label: `${side ? 'max' : 'min'} ${bound}`, anchor }
  })
  return { bars, limits, ticks: x.ticks(5).map((value) => ({ x: x(value), label: String(value) })) }
}
