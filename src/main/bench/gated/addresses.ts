import { lookup } from 'node:dns/promises'
import { isOnLan, type LanConnection, type ListedConnection } from '../../instruments/connection'
import { nominateNow, sight } from '../../instruments/discovery'
import type { Device } from '../../instruments/model'
import type { Sighting } from '../../instruments/units'
import { atMost } from '../../system/time'
import type { Wiring } from '../wiring'

const LOOKUP_MS = 500

/** The names under which a script that knows nothing of Benchgate would open a device. */
export interface Addresses {
  serial: string[]
  /** A VXI-11 instrument has a device name in place of a port. */
  lan: { host: string; port: number | null; device?: string }[]
  usb: { id: string; serialNumber: string | null } | null
}

/** A script may have the address where bench.yaml has the name. */
async function hostsOf(host: string): Promise<string[]> {
  const hosts = new Set([host])
  const found = lookup(host, { all: true }).then((all) => all.forEach(({ address }) => hosts.add(address)))
  await atMost(LOOKUP_MS, found)
  return [...hosts]
}

async function lanNamesOf(connection: LanConnection): Promise<Addresses['lan']> {
  const at = connection.kind === 'vxi11' ? { port: null, device: connection.device } : { port: connection.port }
  return (await hostsOf(connection.host)).map((host) => ({ host, ...at }))
}

async function unitOf(name: string, connection: ListedConnection, approved: string): Promise<Sighting | null> {
  const nominee = approved ? { key: approved } : await nominateNow(connection)
  return 'key' in nominee ? sight(name, connection, nominee.key) : null
}

/** `approved` is the key of the approved unit. A rehearsal has none, and opens nothing to find one. */
export async function addressesOf({ name, connection }: Device, approved: string, wiring: Wiring): Promise<Addresses> {
  const none: Addresses = { serial: [], lan: [], usb: null }
  if (isOnLan(connection)) return { ...none, lan: await lanNamesOf(connection) }
  if (connection.kind === 'labgrid') {
    // A script that was written at one place must not reach that place's instrument when it runs at another.
    const everywhere = (await wiring.addressesOf?.(connection)) ?? []
    return { ...none, lan: (await Promise.all(everywhere.map(lanNamesOf))).flat() }
  }
  if (connection.kind !== 'serial' && connection.kind !== 'usb') return none
  // A device that cannot be found has only what bench.yaml says of it.
  const unit = await unitOf(name, connection, approved).catch(() => null)
  const id = unit?.id ?? connection.id
  const paths = connection.kind === 'serial' ? [connection.path ?? [], unit?.path ?? []].flat() : []
  return {
    ...none,
    serial: [...new Set(paths)],
    usb: id ? { id, serialNumber: unit?.serialNumber ?? connection.serialNumber ?? null } : null,
  }
}
