// Does a reading pass, given how well it is known?
import type { Measurement } from '../../shared/model/run'
import { distanceOf, formatUncertainty } from '../../shared/uncertainty'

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
