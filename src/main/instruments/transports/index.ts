import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { type Failure, toFailure } from '../../../shared/errors'
import { isOnLan, lanAddress, type LanConnection, type ListedConnection, type PluggedConnection } from '../connection'
import {
  bySocket,
  findUnit,
  identify,
  isPartFor,
  type Listed,
  matches,
  nominate,
  notPluggedIn,
  pathInKey,
  type Sighting,
} from '../units'
import { causeOf, listFault } from './faults'
import { listHid, openHid } from './hid'
import type { Connect, Link, LinkEvents } from './link'
import { openModbusTcp } from './modbus-tcp'
import { openRfc2217 } from './rfc2217'
import { listSerial, openSerial } from './serial'
import { openTcp } from './tcp'
import { openUsb } from './usb'
import { listUsb } from './usb-devices'
import { openVxi11 } from './vxi11'

type Transport = ListedConnection['kind']

interface Driver<C> {
  list(): Promise<Sighting[]>
  open(connection: C, unit: Sighting, events: LinkEvents): Promise<Link>
}

/** Each transport whose units the system lists. */
const TRANSPORTS: { [T in Transport]: Driver<Extract<ListedConnection, { kind: T }>> } = {
  serial: { list: listSerial, open: (connection, { path }, events) => openSerial(connection, path, events) },
  usb: { list: listUsb, open: openUsb },
  hid: { list: listHid, open: (_, unit, events) => openHid(unit, events) },
}

type Opener<C> = (connection: C, events: LinkEvents) => Promise<Link>

/** Each transport that is opened by its address. */
const LAN_TRANSPORTS: { [T in LanConnection['kind']]: Opener<Extract<LanConnection, { kind: T }>> } = {
  tcp: openTcp,
  'modbus-tcp': openModbusTcp,
  vxi11: openVxi11,
  rfc2217: openRfc2217,
}

/** What the system knows to be plugged in. Nothing is opened, and nothing is sent. */
export async function listUnits(transport: Transport): Promise<Listed[]> {
  return TRANSPORTS[transport]
    .list()
    .then(identify, (error: unknown) => Promise.reject(listFault(transport, causeOf(error))))
}

/** A transport that cannot be listed does not hide the others. */
export async function listAll(): Promise<{ units: Listed[]; faults: Failure[] }> {
  const results = await Promise.allSettled((Object.keys(TRANSPORTS) as Transport[]).map(listUnits))
  return {
    units: results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])),
    faults: results.flatMap((result) => (result.status === 'rejected' ? [toFailure(result.reason)] : [])),
  }
}

/** Follows a link such as /dev/serial/by-id/…, so that one port has one name. */
export async function realAddress(path: string): Promise<string> {
  return process.platform === 'win32' ? path : realpath(path).catch(() => path)
}

/** Which unit a connection means. A path can be approved on a system that cannot list. A unit under test is known by its socket. */
export async function nominateNow(
  connection: PluggedConnection,
  underTest: boolean = false,
): Promise<ReturnType<typeof nominate>> {
  if (isOnLan(connection)) return nominate(connection, [])
  const listed = await listUnits(connection.kind).catch((error: unknown) =>
    connection.path ? [] : Promise.reject(error),
  )
  const real = connection.path && (await realAddress(connection.path))
  const named = listed.some(({ path }) => path === real) ? { ...connection, path: real } : connection
  return nominate(named, underTest ? bySocket(listed) : listed)
}

/** The approved unit, or null if it is not plugged in. */
export async function sight(name: string, connection: ListedConnection, key: string): Promise<Sighting | null> {
  const { kind, id, serialNumber, position } = connection
  const parts = async (): Promise<Listed[]> => (await listUnits(kind)).filter((unit) => isPartFor(connection, unit))
  const written = pathInKey(key)
  if (written === null) return findUnit(name, key, await parts())
  const path = await realAddress(written)
  // Whatever else bench.yaml says of the unit at a path has to be so.
  if (kind !== 'serial' || (id ?? serialNumber ?? position)) {
    return (await parts()).find((unit) => matches({ id, serialNumber, position, path }, unit)) ?? null
  }
  if (process.platform !== 'win32' && !existsSync(path)) return null
  return { transport: kind, path, label: '', id: null, serialNumber: null, position: null, plug: null }
}

/** Where an approved unit is now, and how to open it. */
export async function locate(
  name: string,
  connection: PluggedConnection,
  key: string,
): Promise<{ address: string; connect: Connect }> {
  if (isOnLan(connection)) {
    const open = LAN_TRANSPORTS[connection.kind] as Opener<LanConnection>
    return { address: lanAddress(connection), connect: (events) => open(connection, events) }
  }
  const unit = await sight(name, connection, key)
  if (!unit) throw notPluggedIn(name, key)
  const driver: Driver<ListedConnection> = TRANSPORTS[connection.kind]
  return { address: unit.path, connect: (events) => driver.open(connection, unit, events) }
}
