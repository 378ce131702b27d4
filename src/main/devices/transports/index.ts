import { realpath } from 'node:fs/promises'
import { toFailure } from '../../../shared/errors'
import type { Listing } from '../../../shared/model/gate'
import type { PluggedConnection } from '../connection'
import { findUnit, identify, type Listed, pathInKey, type Sighting } from '../units'
import type { Connect } from './link'
import { listSerial, openSerial } from './serial'

type Transport = PluggedConnection['kind']

const LISTERS: Record<Transport, () => Promise<Sighting[]>> = { serial: listSerial }

/** What the system knows to be plugged in. Nothing is opened, and nothing is sent. */
export async function listUnits(transport: Transport): Promise<Listed[]> {
  return identify(await LISTERS[transport]())
}

/** A transport that cannot be listed does not hide the others. */
export async function listAll(): Promise<Listing> {
  const results = await Promise.allSettled((Object.keys(LISTERS) as Transport[]).map(listUnits))
  return {
    units: results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])),
    faults: results.flatMap((result) => (result.status === 'rejected' ? [toFailure(result.reason)] : [])),
  }
}

/** Follows a link such as /dev/serial/by-id/…, so that one port has one name. */
export async function realAddress(path: string): Promise<string> {
  return process.platform === 'win32' ? path : realpath(path).catch(() => path)
}

/** Where an approved unit is now, and how to open it. */
export async function locate(
  name: string,
  connection: PluggedConnection,
  key: string,
): Promise<{ address: string; connect: Connect }> {
  const address = await realAddress(pathInKey(key) ?? findUnit(name, key, await listUnits(connection.kind)).path)
  return { address, connect: (events) => openSerial(connection, address, events) }
}
