import { unitBeside } from './limit'
import type { Measurement } from './model/run'
import { convert } from './quantity'

/** A reading with all its figures in another unit, which its own converts to. */
export function readingIn(reading: Measurement, unit: string): Measurement {
  if (unit === reading.unit) return reading
  const { value, uncertainty, guardBand, spread } = reading
  const scaled = (figure: number): number => convert({ value: figure, unit: reading.unit }, unit) ?? figure
  return {
    ...reading,
    unit,
    value: typeof value === 'number' ? scaled(value) : value,
    ...(uncertainty !== undefined && { uncertainty: scaled(uncertainty) }),
    ...(guardBand !== undefined && { guardBand: scaled(guardBand) }),
    ...(spread && {
      spread: { ...spread, min: scaled(spread.min), max: scaled(spread.max), stdev: scaled(spread.stdev) },
    }),
  }
}

/** A reading in the unit of its limit, so that 3.5 mA is shown beside "at most 10 mA". */
export const besideLimit = (reading: Measurement): Measurement =>
  readingIn(reading, unitBeside(reading.limit, reading.unit))
