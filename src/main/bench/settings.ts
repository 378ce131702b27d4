import { BenchError } from '../../shared/errors'
import { type Band, within } from '../../shared/limit'
import type { Grant } from '../ledger/events'
import type { Command, Device, Operation, Target } from '../instruments/model'
import { confirms, parseSetting, quote } from '../instruments/reply'
import type { Session } from '../instruments/session'
import { describeValue, nameOf } from '../instruments/wire'

/** The settings that must be known to be within their limits before a device is actuated. */
export function limitedSettings(grant: Grant, device: Device): { operation: Operation; band: Band }[] {
  const limits = grant.devices.find(({ name }) => name === device.name)?.limits ?? []
  return limits.flatMap(({ operation: name, band }) => {
    const operation = device.profile?.operations.get(name)
    return operation?.class === 'write' ? [{ operation, band }] : []
  })
}

export function unknownSetting(setting: Operation, actuation: Target): BenchError {
  const name = nameOf({ device: actuation.device, operation: setting })
  const message = `${name} is limited, but has not been set and cannot be read back.`
  return new BenchError('refused', message, `Set it before ${nameOf(actuation)}.`)
}

export function requireConfirmed(command: Extract<Command, { kind: 'set' }>, reply: string): void {
  const { operation, value } = command
  if (confirms(operation, value, reply)) return
  const message = `${nameOf(command)} was set to ${describeValue(operation, value)}, but reads back ${quote(reply)}.`
  throw new BenchError('reply', message, 'Check that the instrument is under remote control and can reach that value.')
}

/** Takes note of a setting that has been sent, once its readback agrees. */
export function settle(
  session: Session,
  grant: Grant,
  command: Extract<Command, { kind: 'set' }>,
  reply: string | null,
): void {
  const { device, operation, value } = command
  if (reply !== null) requireConfirmed(command, reply)
  const band = limitedSettings(grant, device).find((setting) => setting.operation.name === operation.name)?.band
  if (band && typeof value === 'number' && within(band, value)) session.settled.add(operation.name)
}

/** An output must not come on at whatever the last user left on the front panel. */
export async function requireSettings(
  session: Session,
  grant: Grant,
  actuation: Target,
  signal: AbortSignal,
): Promise<void> {
  const { device } = actuation
  for (const { operation, band } of limitedSettings(grant, device)) {
    if (session.settled.has(operation.name)) continue
    if (!operation.readback) throw unknownSetting(operation, actuation)
    const value = parseSetting(operation, await session.protocol.query(operation, operation.readback, signal))
    if (within(band, value)) continue
    const message = `${nameOf({ device, operation })} stands at ${describeValue(operation, value)}, outside ${band.text}.`
    throw new BenchError('refused', message, `Set it before ${nameOf(actuation)}.`)
  }
}
