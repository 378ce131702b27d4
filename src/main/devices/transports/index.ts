import { realpath } from 'node:fs/promises'
import type { PluggedConnection } from '../connection'
import { findUnit, identify, type Listed, pathInKey } from '../units'
import type { Connect } from './link'
import { listSerial, openSerial } from './serial'

/** What the system knows to be plugged in. Nothing is opened, and nothing is sent. */
export async function listUnits(): Promise<Listed[]> {
  return identify(await listSerial())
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
  const address = await realAddress(pathInKey(key) ?? findUnit(name, key, await listUnits()).path)
  return { address, connect: (events) => openSerial(connection, address, events) }
}
