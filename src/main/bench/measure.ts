import { BenchError } from '../../shared/errors'
import type { Measurement } from '../../shared/model/run'
import { type Subject, toMeasurement, voided } from '../gate/reading'
import type { Device, Measure } from '../instruments/model'
import { OutOfStep, type Receipt } from '../instruments/protocols/protocol'
import { parseReply } from '../instruments/reply'
import { nameOf } from '../instruments/wire'
import { sleep, withDeadline } from '../system/time'
import type { Access } from './access'
import type { Broker } from './broker'
import { DIAGNOSIS_MS } from './exchange'

export const POLL_MS = 100

/** A reading that does not hold until its link has been seen to be in step. */
export interface Unverified {
  measurement: Measurement
  device: Device
  receipt: Receipt | null
}

/** A fault of the device or its reply, as against a refusal or an ending. */
export const isDeviceFault = (error: unknown): error is BenchError =>
  error instanceof BenchError && (error.code === 'reply' || error.code === 'device')

const reasonOf = ({ message, next }: BenchError): string => `${message} ${next}`.trim()

export async function takeReading(broker: Broker, access: Access, action: Measure): Promise<Unverified> {
  const { device, operation, check } = action
  const name = check.as ?? nameOf(action)
  const subject: Subject = { name, unit: operation.unit, origin: 'device', check, device: device.name }
  let receipt: Receipt | null = null
  const reading = await broker
    .execute(access, action, (reply, given) => {
      receipt = given
      return parseReply(operation, (subject.raw = reply ?? ''), check.limit ?? check.warn)
    })
    .catch((error: unknown) => (isDeviceFault(error) ? { missing: reasonOf(error) } : Promise.reject(error)))
  const measurement = toMeasurement(subject, reading, broker.clock.dateMs())
  // A reading that fails ends the run by itself, and is kept as the cause.
  if (measurement.verdict === 'PASS' && typeof measurement.value === 'number' && access.permit.purpose !== 'safe')
    broker.observed(nameOf(action), measurement.value)
  return { measurement, device, receipt }
}

/** Gives a link a moment to show whether it was in step. What it shows is in the receipt. */
export async function verifyInHaste(broker: Broker, access: Access, { device, receipt }: Unverified): Promise<void> {
  if (!receipt?.open) return
  const verify = (signal: AbortSignal): Promise<unknown> => broker.verify({ ...access, signal }, device, receipt)
  await withDeadline(DIAGNOSIS_MS, access.signal, broker.clock, verify).catch(() => access.signal.throwIfAborted())
}

/** A reading that has not passed may be followed by the safe lists, so it is verified in haste. */
export async function verified(broker: Broker, access: Access, reading: Unverified): Promise<Measurement> {
  const { measurement, device, receipt } = reading
  if (measurement.verdict === 'PASS') {
    const fault = await broker.verify(access, device, receipt)
    return fault ? voided(measurement, reasonOf(fault)) : measurement
  }
  await verifyInHaste(broker, access, reading)
  const fault = receipt?.fault
  if (!(fault instanceof OutOfStep)) return measurement
  return voided(measurement, `${measurement.value === null ? `${measurement.reason} ` : ''}${fault.message}`)
}

/** Takes a verified reading, again and again while `within` lasts, until one passes. */
export async function measure(broker: Broker, access: Access, action: Measure): Promise<Measurement> {
  const { clock } = broker
  const deadlineMs = clock.nowMs() + action.withinMs
  for (;;) {
    // A board that has just been powered takes a moment to appear, so `within` rides out silence too.
    const measurement = await verified(broker, access, await takeReading(broker, access, action))
    const leftMs = deadlineMs - clock.nowMs()
    if (measurement.verdict === 'PASS' || leftMs <= 0) return measurement
    await sleep(Math.min(POLL_MS, leftMs), access.signal, clock)
  }
}
