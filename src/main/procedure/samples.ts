// A `measure` that takes several readings: the mean of `samples`, or one after another for `within`.
import type { Measurement } from '../../shared/model/run'
import { tidy } from '../../shared/quantity'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { takeReading, type Unverified, verified } from '../bench/measure'
import { toMeasurement } from '../gate/reading'
import type { MeasureAction } from './actions'
import { stdevOf, summarise, type Summary } from './names'
import type { Pace } from './pace'

export interface Sampled {
  measurement: Measurement
  /** Null when a sample is missing, or there is only one. */
  summary: Summary | null
}

async function takeMany(broker: Broker, access: Access, action: MeasureAction): Promise<Sampled> {
  const { check, samples = 1 } = action
  const unsure = (sample: Measurement, reason: string): Sampled => ({
    measurement: toMeasurement(
      { ...sample, device: action.device.name, check },
      { missing: reason },
      Date.parse(sample.at),
    ),
    summary: null,
  })
  const readings: Unverified[] = []
  while (readings.length < samples) {
    const reading = await takeReading(broker, access, action)
    const { value, reason } = reading.measurement
    readings.push(reading)
    if (typeof value === 'number') continue
    const cause = value === null ? (await verified(broker, access, reading)).reason : 'It is not a number.'
    return unsure(reading.measurement, `Sample ${readings.length} of ${samples}: ${cause ?? reason}`)
  }
  for (const { receipt, measurement } of new Map(readings.map((each) => [each.receipt, each])).values()) {
    const fault = await broker.verify(access, action.device, receipt)
    if (fault) return unsure(measurement, `${fault.message} ${fault.next}`.trim())
  }
  const taken = readings.map(({ measurement }) => measurement)
  const last = taken.at(-1) as Measurement
  const summary = taken.every(({ unit }) => unit === last.unit) && summarise(taken.map(({ value }) => Number(value)))
  if (!summary) return unsure(last, 'Its samples came in different units.')
  const { count, min, max } = summary
  const [mean, stdev] = [tidy(summary.mean), Number(stdevOf(summary).toPrecision(4))]
  const raw = `${count} samples from ${min} to ${max}, standard deviation ${stdev}`
  const subject = { ...last, device: action.device.name, check, raw }
  const measurement = toMeasurement(subject, { value: mean, unit: last.unit }, broker.clock.dateMs())
  return { measurement: { ...measurement, spread: { count, min, max, stdev } }, summary }
}

/** Gives a verified reading, and tries again while `within` lasts, until one passes. */
export async function measureAtLength(
  broker: Broker,
  access: Access,
  pace: Pace,
  action: MeasureAction,
): Promise<Sampled> {
  const { samples = 1, withinMs } = action
  const again = pace.within(withinMs, access.signal)
  for (;;) {
    // A board that has just been powered takes a moment to appear, so `within` rides out silence too.
    const sampled =
      samples > 1
        ? await takeMany(broker, access, action)
        : { measurement: await verified(broker, access, await takeReading(broker, access, action)), summary: null }
    if (sampled.measurement.verdict === 'PASS' || !(await again())) return sampled
  }
}
