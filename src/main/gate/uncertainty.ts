// Does a reading pass, given how well it is known?
import Big from 'big.js'
import type { Measurement } from '../../shared/model/run'
import { convert } from '../../shared/quantity'
import { formatUncertainty } from '../../shared/uncertainty'

/** The distance to the nearer bound, in the reading's unit. It is negative outside. */
function distanceOf({ value, unit, limit }: Measurement): Big | null {
  if (typeof value !== 'number' || limit?.kind !== 'band') return null
  const inUnit = (bound: number | null): number | null =>
    bound === null ? null : convert({ value: bound, unit: limit.unit }, unit)
  const [min, max] = [inUnit(limit.min), inUnit(limit.max)]
  const [low, high] = [min === null ? null : new Big(value).minus(min), max === null ? null : new Big(max).minus(value)]
  return low && high ? (low.lt(high) ? low : high) : (low ?? high)
}

/** A reading that is nearer to a bound than its uncertainty could lie on either side of it. */
export function underUncertainty(measurement: Measurement, uncertainty: number): Measurement {
  const known = { ...measurement, uncertainty }
  const { verdict, unit, reason } = measurement
  if (verdict === 'INCONCLUSIVE' || !distanceOf(measurement)?.abs().lt(uncertainty)) return known
  const text = `its uncertainty of ${formatUncertainty(uncertainty, unit)}`
  if (verdict === 'FAIL') return { ...known, reason: `${reason} It is outside by less than ${text}.` }
  return { ...known, marginal: true, reason: `Marginal: nearer to its limit than ${text}.` }
}

/** Guarded acceptance (ILAC-G8:2019, 4.2.2): each bound moves inwards by the uncertainty. */
export function underGuardBand(measurement: Measurement): Measurement {
  const { verdict, unit, limit, uncertainty } = measurement
  const distance = distanceOf(measurement)
  if (distance === null || verdict === 'INCONCLUSIVE') return measurement
  if (uncertainty === undefined) {
    const reason = 'It has a guard band, but no uncertainty in its unit to give the width.'
    return verdict === 'FAIL' ? measurement : { ...measurement, verdict: 'INCONCLUSIVE', marginal: false, reason }
  }
  const guarded = { ...measurement, guardBand: uncertainty }
  if (verdict === 'FAIL' || distance.gte(uncertainty)) return guarded
  const reason = `In the guard band: inside ${limit?.text}, but by less than its uncertainty of ${formatUncertainty(uncertainty, unit)}.`
  return { ...guarded, verdict: 'FAIL', marginal: false, reason }
}
