import type { Statistics } from '../../shared/model/capture'
import { OVERLOAD } from '../instruments/reply'

/** What is kept of each channel over a stretch of frames: these five numbers, in this order. */
export const CELL = 5
export const [COUNT, MIN, MAX, MEAN, SQUARES] = [0, 1, 2, 3, 4]

export const isUsable = (value: number): boolean => Math.abs(value) < OVERLOAD

/** Adds one cell into another, by Chan's formula, which keeps a small spread on a large mean. */
export function mergeCell(
  into: Float64Array,
  at: number,
  count: number,
  min: number,
  max: number,
  mean: number,
  squares: number,
): void {
  if (count === 0) return
  const had = into[at + COUNT] ?? 0
  const shift = mean - (into[at + MEAN] ?? 0)
  const total = had + count
  into[at + MIN] = had ? Math.min(into[at + MIN] ?? min, min) : min
  into[at + MAX] = had ? Math.max(into[at + MAX] ?? max, max) : max
  into[at + MEAN] = (into[at + MEAN] ?? 0) + (shift * count) / total
  into[at + SQUARES] = (into[at + SQUARES] ?? 0) + squares + (shift * shift * had * count) / total
  into[at + COUNT] = total
}

/** Adds the cell at `from` in `cells` into another. */
export function addCell(into: Float64Array, at: number, cells: Float64Array, from: number): void {
  const count = cells[from + COUNT] as number
  const min = cells[from + MIN] as number
  const max = cells[from + MAX] as number
  mergeCell(into, at, count, min, max, cells[from + MEAN] as number, cells[from + SQUARES] as number)
}

/** Adds the usable samples of `values[from..to)` into a cell. */
export function addSamples(into: Float64Array, at: number, values: Float64Array, from: number, to: number): void {
  const overload = OVERLOAD
  let first = from
  while (first < to && !isUsable(values[first] as number)) first++
  if (first >= to) return
  const origin = values[first] as number
  let count = 0
  let min = origin
  let max = origin
  let sum = 0
  let squares = 0
  for (let index = first; index < to; index++) {
    const value = values[index] as number
    if (!(Math.abs(value) < overload)) continue
    const offset = value - origin
    count++
    if (value < min) min = value
    if (value > max) max = value
    sum += offset
    squares += offset * offset
  }
  mergeCell(into, at, count, min, max, origin + sum / count, Math.max(0, squares - (sum * sum) / count))
}

export function statisticsOf([count = 0, min = 0, max = 0, mean = 0, squares = 0]: Float64Array): Statistics | null {
  return count ? { count, min, max, mean, sd: count > 1 ? Math.sqrt(squares / (count - 1)) : 0 } : null
}
