// From a resource of a labgrid place to an address that the gate lets us send to.
import { BenchError, orThrow } from '../../../shared/errors'
import { accessTo, noPlace } from '../../gate/places'
import type { LabgridConnection, LanConnection } from '../../instruments/connection'
import type { Place } from '../../instruments/labgrid/coordinator'
import { connectionTo, isSerialPort } from '../../instruments/labgrid/resources'
import { atMost } from '../../system/time'
import { EXPORTER_MS, type Hold, type Holds, URGENT_MS } from './holds'
import type { Lock } from './store'

/** `failed` says that the last address did not take a connection. */
export async function reach(
  holds: Holds,
  connection: LabgridConnection,
  isSafeList: boolean,
  failed: boolean = false,
): Promise<LanConnection> {
  if (!connection.place) throw noPlace()
  const hold = holds.holdOf(connection.coordinator, connection.place)
  if (hold.held && !failed) return connectionTo(connection, hold.lock.resources)
  const { ending } = hold
  // Whatever the coordinator said, the gate would let this through, so it is not waited for.
  if (isSafeList && ending && !isSerialPort(connection, ending.resources))
    return connectionTo(connection, ending.resources)
  const resources = await holds.job(async () => {
    // An exporter closes the port of a place that is being taken away, before the coordinator says so.
    const deadlineMs = holds.ports.clock.nowMs() + EXPORTER_MS
    const isSerial = isSerialPort(connection, hold.lock.resources)
    while (isSerial && hold.held && holds.ports.clock.nowMs() < deadlineMs) await holds.sessions.news(EXPORTER_MS)
    return regain(holds, hold, isSafeList)
  })
  return connectionTo(connection, resources)
}

/** Asks the coordinator who has a place that is not known to be ours, and acquires it again for a safe list. */
async function regain(holds: Holds, hold: Hold, isSafeList: boolean): Promise<Lock['resources']> {
  const { clock } = holds.ports
  const { coordinator: address, place: name } = hold.lock
  const locks = (): Lock[] => holds.locks.all.filter((lock) => lock.coordinator === address && lock.place === name)
  // Another workspace may have acquired it since the records were read. Our own ending waits for no disk.
  const read = hold.ending || hold.held ? null : atMost(URGENT_MS, holds.locks.refresh(), clock)
  const lastKnown = (): Lock['resources'] | undefined =>
    isSafeList ? [hold.ending, ...locks()].find((each) => each?.resources.length)?.resources : undefined
  let hasAnswered = false
  const asked = holds.sessions.current(address).then((session) => ((hasAnswered = true), session))
  await Promise.all([atMost(URGENT_MS, asked, clock), read])
  // With no address to fall back on, a slow answer is better than none.
  const known = hasAnswered ? undefined : lastKnown()
  if (known) return known
  const coordinator = await asked
  const found = (): Place | undefined => coordinator.places.find((place) => place.name === name)
  const decide = (): 'open' | 'acquire' => {
    const holder = found()?.holder ?? null
    for (const lock of locks()) if (lock.user !== holder) holds.forgetAddresses(lock)
    const onStation = locks().some(({ user }) => user === holder)
    const facts = { name, holder, ours: holder === holds.user, onStation, atWork: hold.ending !== null }
    const access = orThrow(accessTo(facts, isSafeList))
    return facts.ours ? 'acquire' : access
  }
  if (decide() === 'acquire' && !(await holds.acquire(hold, coordinator, isSafeList ? 'safe list' : 'if still ours'))) {
    // Somebody was quicker, or the session has ended.
    decide()
    if (!isSafeList) throw new BenchError('device', `The place ${name} was lost.`, 'Start again.')
  }
  return found()?.resources ?? []
}
