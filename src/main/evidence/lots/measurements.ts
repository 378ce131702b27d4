// A lot's measurements: one reading from each unit, pooled only within one variant and one limit.
import { unitBeside } from '../../../shared/limit'
import { type Distribution, ENOUGH_UNITS, type Lot, type LotUnit } from '../../../shared/model/lot'
import { groupBy } from '../../../shared/points'
import { convert, tidy } from '../../../shared/quantity'
import { bandOf, type DigestReading, isText, numberOf } from '../digest'
import { binsOf, capabilityOf, chartable, NO_CAPABILITY, spreadOf } from './capability'
import type { Tested } from './units'

/** With fewer units, a capability index says next to nothing. */
const LEAST_FOR_CAPABILITY = 5

export interface Measured {
  name: string
  unit: string
  step: number
  /** A unit's reading has no number if none of its tries gave one. */
  taken: Map<LotUnit, DigestReading>
}

const isMeasurement = (reading: DigestReading): boolean =>
  !isText(reading) && reading.reported !== 'test' && reading.name !== 'exit code' && (reading.judged || !reading.swept)

const hasNumber = (reading: DigestReading): boolean => reading.verdict !== 'INCONCLUSIVE' && numberOf(reading) !== null

/** In the order of the steps. What a unit read while it was taken for another variant is left out. */
export function measuredIn(tested: Tested[], which: Lot['readings']): Measured[] {
  const places = new Map<string, Map<string, Measured>>()
  const take = (ofStep: Map<string, Measured>, step: number, unit: LotUnit, reading: DigestReading): void => {
    if (!isMeasurement(reading)) return
    const measured = ofStep.get(reading.key) ?? { name: reading.name, unit: reading.unit, step, taken: new Map() }
    ofStep.set(reading.key, measured)
    const kept = measured.taken.get(unit)
    if (!kept || !hasNumber(kept) || (which === 'last' && hasNumber(reading))) measured.taken.set(unit, reading)
  }
  for (const { unit, runs } of tested) {
    for (const { run, digest } of runs) {
      if (!digest || digest.unearned || (run.variant ?? null) !== unit.variant) continue
      for (const { place, number, setUp, attempts } of digest.steps) {
        if (number === null || setUp) continue
        const ofStep = places.get(place) ?? new Map<string, Measured>()
        places.set(place, ofStep)
        for (const { readings } of attempts) for (const reading of readings) take(ofStep, number, unit, reading)
      }
    }
  }
  return [...places.values()]
    .flatMap((ofStep) => [...ofStep.values()])
    .filter(({ taken }) => [...taken.values()].some(hasNumber))
    .sort((a, b) => a.step - b.step)
}

export const valueOf = (reading: DigestReading | undefined): number | null =>
  reading && hasNumber(reading) ? numberOf(reading) : null

/** The unit that the limit was written in, so that 3.5 mA stands beside "at most 10 mA", and the factor to it. */
function shownUnit({ limit, unit }: DigestReading): [unit: string, factor: number] {
  const shown = unitBeside(limit, unit)
  return [shown, convert({ value: 1, unit }, shown) ?? 1]
}

/** Why no capability is given. */
function withheld(first: DigestReading, count: number, stdev: number | null, sides: number): string | null {
  if (first.formula) return 'Its limit is worked out for each unit, so it has no Cp or Cpk.'
  if (sides === 0) return 'It has no limit, so it has no Cp or Cpk.'
  if (first.swept && sides === 2) return 'The worst point may be at either bound, so it has no Cp or Cpk.'
  if (count < LEAST_FOR_CAPABILITY) return `Too few units for Cp or Cpk: they need at least ${LEAST_FOR_CAPABILITY}.`
  return stdev === 0 ? 'Every unit read the same, so it has no Cp or Cpk. The resolution may be too coarse.' : null
}

function distributionOf({ name, step }: Measured, variant: string | null, all: DigestReading[]): Distribution[] {
  const readings = all.filter(hasNumber)
  const [first] = readings
  if (!first) return []
  const [unit, factor] = shownUnit(first)
  const scaled = <T extends number | null>(value: T): T =>
    value === null || factor === 1 ? value : (tidy(value * factor) as T)
  const { min: lower = null, max: upper = null } = (first.formula ? null : bandOf(first)) ?? {}
  const samples = readings.map(({ value, verdict }) => ({ value: value as number, failed: verdict === 'FAIL' }))
  const { length: count } = samples
  const spread = spreadOf(samples.map(({ value }) => value))
  const sides = Number(lower !== null) + Number(upper !== null)
  const none = withheld(first, count, spread.stdev, sides)
  const drawn = chartable(samples, lower, upper)
  const notes = [
    first.swept && 'Each value is the point of its sweep that was nearest to failing.',
    none,
    !none && count < ENOUGH_UNITS && `Too few units to rely on Cp or Cpk: they are rough below ${ENOUGH_UNITS}.`,
    drawn.length < count && `Failures too far out to draw, which the figures include: ${count - drawn.length}.`,
    all.length > count && `Units that gave no usable reading, and are left out: ${all.length - count}.`,
  ]
  return [
    {
      name,
      step,
      unit,
      variant,
      limit: first.formula ?? first.limit?.text ?? null,
      lower: scaled(lower),
      upper: scaled(upper),
      count,
      failed: samples.filter(({ failed }) => failed).length,
      min: scaled(spread.min),
      max: scaled(spread.max),
      mean: scaled(spread.mean),
      stdev: scaled(spread.stdev),
      ...(none ? NO_CAPABILITY : capabilityOf(spread, count, lower, upper)),
      tooFew: count < ENOUGH_UNITS,
      notes: notes.filter((note) => typeof note === 'string'),
      bins: binsOf(drawn, lower, upper).map((each) => ({ ...each, from: scaled(each.from), to: scaled(each.to) })),
    },
  ]
}

/** A limit that is only written in other words is the same limit. */
const limitKey = ({ formula, limit }: DigestReading): string =>
  formula ?? (limit?.kind === 'band' ? `${limit.min} ${limit.max} ${limit.unit}` : '')

export function distributionsOf(measured: Measured): Distribution[] {
  return [...groupBy([...measured.taken], ([unit]) => unit.variant ?? '')].flatMap(([variant, ofVariant]) => {
    const byText = groupBy(
      ofVariant.map(([, reading]) => reading),
      ({ formula, limit }) => formula ?? limit?.text ?? '',
    )
    const byLimit = groupBy([...byText.values()], ([first]) => limitKey(first as DigestReading))
    const found = [...byLimit.values()].flatMap((alike) => distributionOf(measured, variant || null, alike.flat()))
    const changed = 'Its limit changed within the lot. These are only the units that were held to this one.'
    return found.length > 1 ? found.map((each) => ({ ...each, notes: [changed, ...each.notes] })) : found
  })
}
