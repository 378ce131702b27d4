import { BenchError } from '../../shared/errors'
import { judge } from '../../shared/limit'
import type { Measurement } from '../../shared/model/run'
import type { Quantity } from '../../shared/quantity'
import { sleep } from '../system/time'
import type { Authority, Broker } from './broker'
import type { Check, Measure } from '../instruments/model'
import { parseReply } from '../instruments/reply'
import { nameOf } from '../instruments/wire'

const POLL_MS = 100
const MAX_RAW_CHARS = 500

export interface Subject {
  name: string
  unit: string
  origin: Measurement['origin']
  check: Pick<Check, 'limit' | 'warn'>
  device?: string
  raw?: string | null
}

/** Judges a reading, or records why there is none. */
export function toMeasurement(subject: Subject, reading: Quantity | string | { missing: string }): Measurement {
  const { name, unit, origin, check, device = null, raw } = subject
  const { limit, warn } = check
  const at = new Date().toISOString()
  const common = { name, unit, limit, warn, origin, device, raw: raw?.slice(0, MAX_RAW_CHARS) ?? null, at, point: null }
  if (typeof reading === 'object' && 'missing' in reading) {
    return { ...common, value: null, verdict: 'INCONCLUSIVE', marginal: false, reason: reading.missing }
  }
  return { ...common, ...(typeof reading === 'string' ? { value: reading } : reading), ...judge(reading, limit, warn) }
}

/** Takes a reading, again and again while `within` lasts, until one passes. */
export async function measure(broker: Broker, authority: Authority, action: Measure): Promise<Measurement> {
  const { device, operation, check, withinMs } = action
  const deadline = performance.now() + withinMs
  for (;;) {
    const subject: Subject = {
      name: check.as ?? nameOf(action),
      unit: operation.unit,
      origin: 'device',
      check,
      device: device.name,
    }
    const reading = await broker
      .execute(authority, action, (reply) =>
        parseReply(operation, (subject.raw = reply ?? ''), check.limit ?? check.warn),
      )
      .catch((error: unknown) => {
        // A board that has just been powered takes a moment to appear, so `within` rides that out too.
        if (error instanceof BenchError && (error.code === 'reply' || error.code === 'device')) {
          return { missing: `${error.message} ${error.next}` }
        }
        throw error
      })
    const measurement = toMeasurement(subject, reading)
    const leftMs = deadline - performance.now()
    if (measurement.verdict === 'PASS' || leftMs <= 0) return measurement
    await sleep(Math.min(POLL_MS, leftMs), authority.signal)
  }
}

export function describeMeasurement({ name, value, unit, verdict, reason }: Measurement): string {
  const reading = value === null ? 'no value' : `${value} ${unit}`.trim()
  return `${name}: ${reading}, ${verdict}.${reason ? ` ${reason}` : ''}`
}
