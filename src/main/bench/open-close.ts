// Sends what a profile has for the start and the end of a session, and for its unit's turn on a bus.
import { BenchError } from '../../shared/errors'
import { PURPOSES } from '../gate/purposes'
import { loggedWire } from '../instruments/codec/codec'
import { labelOf } from '../instruments/connection'
import type { Device, Operation } from '../instruments/model'
import type { Instrument } from '../instruments/session'
import { wireOf } from '../instruments/wire'
import type { LedgerEvent } from '../ledger/events'
import type { Access } from './access'

/** One device's turn on its link. */
export interface Visit {
  access: Access
  device: Device
  instrument: Instrument
  record(event: LedgerEvent): Promise<void>
}

/** A command that is only repeated in case it was undone holds a safe list up for no longer than this. */
const REPEAT_WAIT_MS = 60

const inHaste = (operation: Operation): Operation => ({ ...operation, timeoutMs: REPEAT_WAIT_MS })
const linesOf = (device: Device, operation: Operation): string[] => wireOf({ kind: 'do', device, operation }).send

/** They switch nothing, so the ledger has them as reads, unless the profile says that an open actuates. */
async function log({ access, device, record }: Visit, commands: Operation[]): Promise<void> {
  const { approval, purpose } = access.permit
  const lines = commands.flatMap((operation) => linesOf(device, operation))
  return record({
    type: 'send',
    grant: approval.id,
    device: labelOf(device),
    operation: commands[0]?.name ?? '',
    class: device.profile?.openActuates && purpose !== 'close' ? 'actuate' : 'read',
    wire: await loggedWire(device.profile, lines, access.signal),
    purpose: PURPOSES[purpose].logged,
  })
}

/** Says which key the failed command came from, since no step names it. */
function blame(key: string, { device }: Visit): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof BenchError) || error.code !== 'reply') throw error
    throw new BenchError('reply', `The "${key}" of ${device.name} failed. ${error.message}`, error.next)
  }
}

/** Makes the unit the one that listens on its bus. The first time in a session is logged; the rest are like reads. */
export async function select(visit: Visit): Promise<void> {
  const { access, device, instrument } = visit
  const commands = device.profile?.select ?? []
  if (commands.length === 0 || instrument.selected === 'yes') return
  if (instrument.selected === 'never') await log(visit, commands)
  // No other unit can have been selected, so a safe list loses nothing by going on without an answer.
  const mayGoOn = instrument.selected === 'maybe' && access.permit.purpose === 'safe'
  if (instrument.selected !== 'maybe') instrument.selected = 'no'
  for (const operation of commands) {
    const [{ protocol }, lines] = [instrument, linesOf(device, operation)]
    const sent = mayGoOn
      ? protocol.send(inHaste(operation), lines, access.signal, false)
      : protocol.select(operation, lines, access.signal)
    await sent.catch(blame('select', visit))
  }
  instrument.selected = 'yes'
}

/**
 * For a unit that has proved who it is. It also goes before each safe list, since somebody may have pressed Local: then
 * nothing is asked first, and no answer is required.
 */
export async function sendOnOpen(visit: Visit): Promise<void> {
  const { access, device, instrument } = visit
  const { permit, signal } = access
  const commands = device.profile?.onOpen ?? []
  const [careful, isRepeat] = [permit.purpose !== 'safe', instrument.openedUnder !== null]
  if (commands.length === 0 || (careful ? isRepeat : instrument.openedUnder === permit)) return
  await log(visit, commands)
  for (const operation of commands) {
    await instrument.protocol
      .send(isRepeat ? inHaste(operation) : operation, linesOf(device, operation), signal, careful)
      .catch(blame('on_open', visit))
  }
  instrument.openedUnder = permit
}

export async function sendOnClose(visit: Visit): Promise<void> {
  const { access, device, instrument } = visit
  const commands = device.profile?.onClose ?? []
  await select(visit)
  await log(visit, commands)
  for (const operation of commands) {
    await instrument.protocol.send(operation, linesOf(device, operation), access.signal, false)
  }
}
