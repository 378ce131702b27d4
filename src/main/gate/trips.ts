// Does a trip fire?
import { type Band, within } from '../../shared/limit'
import { formatQuantity } from '../../shared/quantity'

export interface TripLimit {
  /** `device.operation` */
  name: string
  band: Band
  maxGapMs: number
}

/** Why a reading fires a trip. Null stands for an overload, which breaks any limit. */
export function breachOf({ name, band }: Pick<TripLimit, 'name' | 'band'>, value: number | null): string | null {
  if (value !== null && within(band, value)) return null
  const read = value === null ? 'an overload' : formatQuantity({ value, unit: band.unit })
  return `${name} read ${read}, and tripped its limit of ${band.text}.`
}

/** Why the time since the last good reading fires a trip. */
export function gapOf({ name, maxGapMs }: TripLimit, silentMs: number): string | null {
  return silentMs < maxGapMs ? null : `${name} gave no good reading for ${maxGapMs / 1000} s, and tripped.`
}
