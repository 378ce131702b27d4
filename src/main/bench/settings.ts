// Reads what the gate needs to know of a device's settings.
import { BenchError } from '../../shared/errors'
import { type Band, judge } from '../../shared/limit'
import { type Approval, approvedDevice } from '../gate/approval'
import { modeRefusal, type Setting } from '../gate/settings'
import type { Command, Device, Measure, Operation } from '../instruments/model'
import { type Mode, showsMode } from '../instruments/modes'
import { confirms, parseReply, parseSetting, quote } from '../instruments/reply'
import { commandsIn, describeValue, nameOf, requestOf, wireOf } from '../instruments/wire'

export type Ask = (operation: Operation, query: string) => Promise<string>
export type SetCommand = Extract<Command, { kind: 'set' }>

/** The settings that must be known to be within their limits before a device is actuated. */
export function limitedSettings(approval: Approval, device: Device): { operation: Operation; band: Band }[] {
  return (approvedDevice(approval, device.name)?.limits ?? []).flatMap(({ operation: name, band }) => {
    const operation = device.profile?.operations.get(name)
    return operation?.class === 'write' ? [{ operation, band }] : []
  })
}

/** `set` holds the values that this connection has set within their limits. */
export async function readSettings(
  ask: Ask,
  approval: Approval,
  device: Device,
  set: ReadonlyMap<string, number>,
): Promise<Setting[]> {
  const settings: Setting[] = []
  for (const { operation, band } of limitedSettings(approval, device)) {
    const reply = operation.readback === null ? null : await ask(operation, operation.readback)
    const last = set.get(operation.name)
    settings.push({
      name: nameOf({ device, operation }),
      band,
      value: reply === null ? null : parseSetting(operation, reply),
      asSet: last !== undefined && (reply === null || confirms(operation, last, reply)),
    })
  }
  return settings
}

/** Throws unless the device is in each of these modes. `wanted` is the reading that needs them, if it is not the limits. */
export async function requireModes(ask: Ask, device: Device, modes: Mode[], wanted?: string): Promise<void> {
  // One status word may tell of several.
  const replies = new Map<string, string>()
  for (const mode of modes) {
    const { query } = mode.operation
    const reply = replies.get(query) ?? (await ask(mode.operation, query))
    replies.set(query, reply)
    if (!showsMode(mode, reply)) throw modeRefusal(device.name, mode, `${query} gave ${quote(reply)}`, wanted)
  }
}

type OffCheck = { action: SetCommand | Measure; query: string } | null

const offChecks = new WeakMap<Device, OffCheck>()

/** The part of a device's safe list that tells whether it is off. */
function offCheckOf(device: Device): OffCheck {
  const known = offChecks.get(device)
  if (known !== undefined) return known
  const listed = commandsIn(device.safe).filter((action) => wireOf(action).query !== null)
  const action =
    listed.findLast((each) => each.kind === 'set' && each.operation.class === 'actuate') ??
    listed.findLast((each) => each.kind === 'measure' && each.check.limit && requestOf(each).class === 'read')
  const check = action && action.kind !== 'do' ? { action, query: wireOf(action).query ?? '' } : null
  offChecks.set(device, check)
  return check
}

function showsOff({ action }: NonNullable<OffCheck>, reply: string): boolean {
  if (action.kind === 'set') return confirms(action.operation, action.value, reply)
  return judge(parseReply(action.operation, reply, action.check.limit), action.check.limit).verdict === 'PASS'
}

/** Whether a device reads as its safe list leaves it. Null where the list reads nothing that tells. */
export async function readsAsOff(ask: Ask, device: Device): Promise<boolean | null> {
  const check = offCheckOf(device)
  return check && showsOff(check, await ask(check.action.operation, check.query))
}

/** Whether a reading that was taken for another purpose shows the device to be on. */
export function showsOn({ device, operation }: Command, reply: string): boolean {
  const check = offCheckOf(device)
  if (!check || check.query !== (operation.query ?? operation.readback)) return false
  try {
    return !showsOff(check, reply)
  } catch {
    // Whoever took the reading is told that it makes no sense.
    return false
  }
}

export function requireConfirmed(command: SetCommand, reply: string): void {
  const { operation, value } = command
  if (confirms(operation, value, reply)) return
  const message = `${nameOf(command)} was set to ${describeValue(operation, value)}, but reads back ${quote(reply)}.`
  throw new BenchError('reply', message, 'Check that the instrument is under remote control and can reach that value.')
}
