// Does this reading pass?
import { judge, type Limit } from '../../shared/limit'
import { type Measurement, wordFor } from '../../shared/model/run'
import type { Quantity } from '../../shared/quantity'
import { REPORTED, wordForTest } from '../../shared/reported'
import { formatUncertainty, type Uncertainty, uncertaintyOf } from '../../shared/uncertainty'
import { underGuardBand, underUncertainty } from './uncertainty'

const MAX_RAW_CHARS = 500

export interface Subject {
  name: string
  unit: string
  origin: Measurement['origin']
  check: { limit: Limit | null; warn: Limit | null; uncertainty?: Uncertainty; guarded?: boolean }
  device?: string
  raw?: string | null
  /** Says that it is judged although it has no limit, as a line that is listened for is. */
  judged?: boolean
}

/** Judges a reading, or records why there is none. */
export function toMeasurement(
  subject: Subject,
  reading: Quantity | string | { missing: string },
  atMs: number,
): Measurement {
  const { name, unit, origin, check, device = null, raw } = subject
  const { limit, warn } = check
  const at = new Date(atMs).toISOString()
  const judged = subject.judged === true || limit !== null
  const common = {
    name,
    unit,
    judged,
    limit,
    warn,
    origin,
    device,
    raw: raw?.slice(0, MAX_RAW_CHARS) ?? null,
    at,
    point: null,
  }
  if (typeof reading === 'object' && 'missing' in reading) {
    return { ...common, value: null, verdict: 'INCONCLUSIVE', marginal: false, reason: reading.missing }
  }
  if (typeof reading === 'string') return { ...common, value: reading, ...judge(reading, limit, warn) }
  const plain = { ...common, ...reading, ...judge(reading, limit, warn) }
  const uncertainty =
    check.uncertainty && Number.isFinite(reading.value) ? uncertaintyOf(check.uncertainty, reading) : null
  const weighed = uncertainty === null ? plain : underUncertainty(plain, uncertainty)
  return check.guarded ? underGuardBand(weighed) : weighed
}

/** A reply from a link that was out of step may answer another request, so it is no reading at all. */
export function voided(measurement: Measurement, reason: string): Measurement {
  return { ...measurement, value: null, verdict: 'INCONCLUSIVE', marginal: false, reason }
}

/** Something that the steps set, and that no longer reads back so. */
export interface Drift {
  /** A manual step may have asked for the change. */
  mayBeMeant: boolean
  message: string
}

/** A pass holds only with the bench as the steps set it up. */
export function underDrift(measurement: Measurement, drift: Drift | null): Measurement {
  if (!drift || measurement.verdict !== 'PASS' || !measurement.limit) return measurement
  if (drift.mayBeMeant) return { ...measurement, marginal: true, reason: `Marginal: ${drift.message}` }
  return { ...measurement, verdict: 'INCONCLUSIVE', marginal: false, reason: drift.message }
}

export function describeMeasurement(measurement: Measurement): string {
  const { name, value, unit, uncertainty, reason, point, reported } = measurement
  const why = reason ? ` ${reason.replace(/\s+/g, ' ')}` : ''
  if (reported === 'test') return `${name}: ${wordForTest(measurement)} (${REPORTED}).${why}`
  const known = uncertainty === undefined ? '' : ` ${formatUncertainty(uncertainty, unit)}`
  const reading = value === null ? 'no value' : `${value} ${unit}`.trim() + known
  return `${name}${point?.label ? ` at ${point.label}` : ''}: ${reading}${reported && value !== null ? ` (${REPORTED})` : ''}, ${wordFor(measurement)}.${why}`
}
