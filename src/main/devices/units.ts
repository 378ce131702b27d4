import { BenchError } from '../../shared/errors'
import type { Unit } from '../../shared/model/gate'
import type { PluggedConnection } from './connection'

/** A unit as a transport lists it. `plug` differs each time that it is plugged in, where the system tells. */
export type Sighting = Omit<Unit, 'key' | 'ambiguous'> & { plug: string | null }
export type Listed = Sighting & Unit

const bySerial = (transport: string, id: string, serial: string): string => `${transport} ${id} serial ${serial}`
const byPosition = (transport: string, id: string, position: string): string => `${transport} ${id} at ${position}`
const byPath = (transport: string, path: string): string => `${transport} path ${path}`

/** Every key that a unit answers to, from the most to the least telling. */
function keysOf({ transport, id, serialNumber, position, plug, path }: Sighting): string[] {
  return [
    id && serialNumber && bySerial(transport, id, serialNumber),
    id && position && byPosition(transport, id, position),
    byPath(transport, path),
    `${id && position ? byPosition(transport, id, position) : byPath(transport, path)} plug ${plug}`,
  ].filter((key): key is string => Boolean(key))
}

/** Twins can be swapped unseen, so each is known only for as long as it stays plugged in. */
export function identify(sightings: Sighting[]): Listed[] {
  return sightings.map((unit) => {
    const isTwin = (other: Sighting): boolean =>
      other !== unit &&
      other.transport === unit.transport &&
      other.id === unit.id &&
      other.serialNumber === unit.serialNumber
    const ambiguous = unit.id !== null && sightings.some(isTwin)
    return { ...unit, ambiguous, key: keysOf(unit).at(ambiguous ? -1 : 0) ?? '' }
  })
}

/** Which unit a connection means: its key, or the units that the operator must pick from. */
export function nominate(connection: PluggedConnection, listed: Listed[]): { key: string } | { choices: Listed[] } {
  const { kind, id, serialNumber, position, path } = connection
  const wanted = Object.entries({ transport: kind, id, serialNumber, position, path: path && samePath(path) })
  const choices = listed.filter((unit) => {
    const facts: Record<string, unknown> = { ...unit, path: samePath(unit.path) }
    return wanted.every(([fact, value]) => value === undefined || facts[fact] === value)
  })
  const [only, second] = choices
  if (second || !(serialNumber ?? position ?? path)) return { choices }
  if (only) return { key: only.key }
  // What is named in full can be approved before it is plugged in. Ptys and links are never listed.
  if (id && serialNumber) return { key: bySerial(kind, id, serialNumber) }
  if (id && position) return { key: byPosition(kind, id, position) }
  return path && !id && !serialNumber ? { key: byPath(kind, path) } : { choices }
}

/** `com4` and `\\.\COM4` are COM4. */
function samePath(path: string): string {
  return path.replace(/^(?:\\\\\.\\)?com(\d+)$/i, 'COM$1')
}

/** The path in a key that is nothing but a path. */
export function pathInKey(key: string): string | null {
  return /^\w+ path (?!.* plug \S+$)(.+)$/.exec(key)?.[1] ?? null
}

/** Where the approved unit is now. */
export function findUnit(name: string, key: string, listed: Listed[]): Listed {
  const [unit, twin] = listed.filter((each) => keysOf(each).includes(key))
  if (twin) {
    const message = `Two units that are plugged in both answer to ${name} (${key}).`
    throw new BenchError('device', message, 'Unplug one, or approve again and pick the one that you mean.')
  }
  if (unit) return unit
  const next = / plug \S+$/.test(key)
    ? 'It has a twin, so after a replug you must approve again and pick it.'
    : 'Plug it in and switch it on.'
  throw new BenchError('device', `${name} (${key}) is not plugged in.`, next)
}
