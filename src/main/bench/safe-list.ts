import { BenchError, toFailure } from '../../shared/errors'
import type { BenchState } from '../../shared/model/bench'
import { describeAction } from '../instruments/actions'
import type { Authority, Broker } from './broker'
import { UNHURRIED_WAIT_MS } from './clearance'
import { describeMeasurement, measure } from './measure'
import type { Device, DeviceAction } from '../instruments/model'
import { pacingAllowanceMs } from '../instruments/pacing'
import { requireConfirmed } from './settings'
import { nameOf, wireOf } from '../instruments/wire'
import type { Grant } from '../ledger/events'
import { sleep } from '../system/time'

/** Time to find and open a device again, on top of what its list needs. */
const OPEN_ALLOWANCE_MS = 3000
/** A query after a doubt takes up to this many timeouts: the late reply, the marker, and its own. */
const TIMEOUTS_PER_ACTION = 3

export interface Secured {
  state: BenchState
  detail: string
  /** What was sent and read back. */
  log: string[]
}

interface ListResult {
  log: string[]
  faults: string[]
  readBack: boolean
}

function deadlineMs({ profile, connection }: Device, list: DeviceAction[]): number {
  const timeoutMs = (profile?.timeoutMs ?? 0) + pacingAllowanceMs(connection)
  const own = (action: DeviceAction): number =>
    action.kind === 'wait'
      ? action.ms
      : TIMEOUTS_PER_ACTION * timeoutMs + (action.kind === 'measure' ? action.withinMs : 0)
  return list.reduce((sum, action) => sum + own(action), OPEN_ALLOWANCE_MS + timeoutMs + (profile?.settleMs ?? 0))
}

/** The last value that the list gives each setting which can be read back, unless the list reads it itself. */
function settingsToConfirm(list: DeviceAction[]): Extract<DeviceAction, { kind: 'set' }>[] {
  const pending = new Map<string, Extract<DeviceAction, { kind: 'set' }>>()
  for (const action of list) {
    const query = action.kind === 'wait' ? null : wireOf(action).query
    if (query && action.kind === 'set') pending.set(query, action)
    if (query && action.kind === 'measure' && action.check.limit) pending.delete(query)
  }
  return [...pending.values()]
}

/** Runs every action, whatever becomes of the ones before it, unless the device cannot be reached at all. */
async function runList(
  broker: Broker,
  grant: Grant,
  device: Device,
  list: DeviceAction[],
  unhurried: boolean,
): Promise<ListResult> {
  const result: ListResult = { log: [], faults: [], readBack: false }
  const late = new AbortController()
  const overdue = new BenchError('device', `${device.name} did not finish its list in time.`, '')
  const timer = setTimeout(
    () => late.abort(overdue),
    deadlineMs(device, list) + (unhurried ? (list.length + 1) * UNHURRIED_WAIT_MS : 0),
  )
  const authority: Authority = { grant, purpose: 'safe', signal: late.signal, unhurried }

  const perform = async (action: DeviceAction): Promise<string> => {
    if (action.kind === 'wait') await sleep(action.ms, late.signal)
    else if (action.kind !== 'measure') await broker.execute(authority, action, () => {})
    else {
      const measurement = await measure(broker, authority, action)
      if (measurement.verdict !== 'PASS') throw new BenchError('reply', describeMeasurement(measurement), '')
      // A reading proves something only when something was expected of it.
      result.readBack ||= action.check.limit !== null
      return describeMeasurement(measurement)
    }
    return describeAction(action)
  }
  const switchesBlind = list.some(
    (each) => each.kind !== 'wait' && each.operation.class === 'actuate' && !wireOf(each).query,
  )
  const confirm = async (action: Extract<DeviceAction, { kind: 'set' }>): Promise<string> => {
    await broker.execute(authority, { ...action, kind: 'measure' }, (reply) => requireConfirmed(action, reply ?? ''))
    // A current limit that reads back says nothing of an output that cannot. A level of zero leaves it nothing to give.
    result.readBack ||= !switchesBlind || action.operation.class === 'actuate' || action.value === 0
    return `${nameOf(action)} reads back as set`
  }

  const jobs = [
    ...list.map((each) => () => perform(each)),
    ...settingsToConfirm(list).map((each) => () => confirm(each)),
  ]
  for (const job of jobs) {
    try {
      result.log.push(await job())
    } catch (error) {
      const { message } = toFailure(error)
      result.log.push(message)
      result.faults.push(message)
      if (late.signal.aborted || !broker.isOpen(device.name)) break
    }
  }
  clearTimeout(timer)
  return result
}

export function unconfirmed(name: string, cause: string): Omit<Secured, 'log'> {
  return { state: 'UNCONFIRMED', detail: `Switch ${name} off by hand, or cut its power. ${cause}` }
}

export async function runSafeList(broker: Broker, grant: Grant, device: Device, unhurried = false): Promise<Secured> {
  if (device.safe === 'none') return { state: 'IDLE', detail: 'Nothing to undo.', log: [] }
  if (device.safe === 'manual') return { ...unconfirmed(device.name, 'It has no safe list.'), log: [] }
  const { log, faults, readBack } = await runList(broker, grant, device, device.safe, unhurried)
  const fault =
    faults[0] ?? (readBack ? null : 'Its safe list was sent, but reads nothing back that shows it to be off.')
  return fault ? { ...unconfirmed(device.name, fault), log } : { state: 'SAFE', detail: 'Read back.', log }
}

/** A device whose finish list fails is made safe instead. */
export async function runFinishList(
  broker: Broker,
  grant: Grant,
  device: Device,
  finish: DeviceAction[],
): Promise<Secured> {
  const { log, faults } = await runList(broker, grant, device, finish, true)
  if (faults.length === 0) return { state: 'LIVE', detail: 'Left running by its finish list.', log }
  const safe = await runSafeList(broker, grant, device)
  return { ...safe, log: [...log, ...safe.log] }
}
