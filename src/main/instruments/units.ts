import { BenchError } from '../../shared/errors'
import type { Unit } from '../../shared/model/gate'
import { isOnLan, lanAddress, type ListedConnection, type PluggedConnection, type Selector } from './connection'

/** A unit as a transport lists it. */
export type Sighting = Omit<Unit, 'key' | 'ambiguous'> & {
  /** Differs each time that it is plugged in, where the system tells. */
  plug: string | null
  /** Which interface of its physical device it is. */
  interface?: number
  /** A HID node's top-level collections. */
  usages?: { usagePage: number; usage: number }[]
}
export type Listed = Sighting & Unit

export const hex4 = (value: number): string => value.toString(16).padStart(4, '0')

const bySerial = (transport: string, id: string, serial: string): string => `${transport} ${id} serial ${serial}`
const byPosition = (transport: string, id: string, position: string): string => `${transport} ${id} at ${position}`
const byPath = (transport: string, path: string): string => `${transport} path ${path}`

/** Linux names an interface `1-4.2:1.0`, and the socket that its device is in `1-4.2`. */
export const socketOf = (position: string): string => position.replace(/:\d+\.\d+$/, '')

/** What tells a unit from the others in the same physical device. */
function partOf({ interface: number, usages: [first] = [] }: Sighting): string {
  const usage = first ? ` usage ${hex4(first.usagePage)}:${hex4(first.usage)}` : ''
  return (number === undefined ? '' : ` interface ${number}`) + usage
}

/** The most telling key that outlasts a replug. */
function lastingKey(unit: Sighting): string {
  const { transport, id, serialNumber } = unit
  return id && serialNumber ? bySerial(transport, id, serialNumber) + partOf(unit) : placeKey(unit)
}

function placeKey(unit: Sighting): string {
  const { transport, id, position, path } = unit
  if (!id) return byPath(transport, path)
  return position ? byPosition(transport, id, socketOf(position)) + partOf(unit) : `${transport} ${id} on ${path}`
}

/** The key of any unit of this kind in this socket, for a unit under test. */
const socketKey = (unit: Sighting): string => (unit.id ? `${placeKey(unit)}, any unit` : placeKey(unit))

export const bySocket = (listed: Listed[]): Listed[] => listed.map((unit) => ({ ...unit, key: socketKey(unit) }))

const plugKey = (unit: Sighting): string => `${placeKey(unit)} plug ${unit.plug}`

/** Every key that a unit answers to, with those that were made from bench.yaml while it was not plugged in. */
function keysOf(unit: Sighting): string[] {
  const { transport, id, serialNumber, position, path } = unit
  return [
    ...[lastingKey(unit), plugKey(unit), socketKey(unit), byPath(transport, path)],
    ...(id && serialNumber ? [bySerial(transport, id, serialNumber)] : []),
    ...(id && position ? [position, socketOf(position)].map((place) => byPosition(transport, id, place)) : []),
  ]
}

/** Twins can be swapped unseen, so each is known only for as long as it stays plugged in. */
export function identify(sightings: Sighting[]): Listed[] {
  return sightings.map((unit) => {
    const alike = sightings.filter(
      (other) =>
        other !== unit &&
        unit.id !== null &&
        other.transport === unit.transport &&
        other.id === unit.id &&
        other.serialNumber === unit.serialNumber,
    )
    const ambiguous = alike.some((other) => partOf(other) === partOf(unit))
    const label = alike.some((other) => partOf(other) !== partOf(unit)) ? `${unit.label},${partOf(unit)}` : unit.label
    return { ...unit, label, ambiguous, key: ambiguous ? plugKey(unit) : lastingKey(unit) }
  })
}

/** `com10`, `COM10:` and `\\.\COM10` are COM10. The serial library adds the prefix itself, and fails on a second. */
function samePath(path: string): string {
  return path.replace(/^(?:\\\\[.?]\\|\/\/\.\/)(?=\w+$)/, '').replace(/^com(\d+):?$/i, 'COM$1')
}

const agrees = <T>(wanted: T | undefined, ...found: (T | null | undefined)[]): boolean =>
  wanted === undefined || found.includes(wanted)

export function matches({ id, serialNumber, position, path }: Selector, unit: Sighting): boolean {
  return (
    agrees(id, unit.id) &&
    agrees(serialNumber, unit.serialNumber) &&
    agrees(position, unit.position, unit.position && socketOf(unit.position)) &&
    agrees(path && samePath(path), samePath(unit.path))
  )
}

/** Whether a unit is the part of its device that a connection asks for. `usb` lists whole devices. */
export function isPartFor(connection: ListedConnection, unit: Sighting): boolean {
  if (unit.transport !== connection.kind) return false
  if (unit.interface !== undefined && !agrees(connection.interface, unit.interface)) return false
  if (connection.kind !== 'hid' || (connection.usagePage ?? connection.usage) === undefined) return true
  const { usagePage, usage } = connection
  return (unit.usages ?? []).some((each) => agrees(usagePage, each.usagePage) && agrees(usage, each.usage))
}

/** Which unit a connection means: its key, or the units that the operator must pick from. */
export function nominate(connection: PluggedConnection, listed: Listed[]): { key: string } | { choices: Listed[] } {
  // A port is one unit, whatever is spoken over it.
  if (isOnLan(connection)) return { key: `${connection.kind === 'vxi11' ? 'vxi11' : 'tcp'} ${lanAddress(connection)}` }
  const { kind, id, serialNumber, position, path } = connection
  const choices = listed.filter((unit) => isPartFor(connection, unit) && matches(connection, unit))
  const [only, second] = choices
  if (second || !(serialNumber ?? position ?? path)) return { choices }
  if (only) return { key: only.key }
  // What is named in full can be approved before it is plugged in. Ptys and links are never listed.
  if (id && serialNumber) return { key: bySerial(kind, id, serialNumber) }
  if (id && position) return { key: byPosition(kind, id, position) }
  return path ? { key: byPath(kind, samePath(path)) } : { choices }
}

/** The path in a key that is nothing but a path. */
export function pathInKey(key: string): string | null {
  return /^\w+ path (?!.* plug \S+$)(.+)$/.exec(key)?.[1] ?? null
}

export function notPluggedIn(name: string, key: string): BenchError {
  const next = / plug \S+$/.test(key)
    ? 'It has a twin, so after a replug you must approve again and pick it.'
    : 'Plug it in and switch it on.'
  return new BenchError('device', `${name} (${key}) is not plugged in.`, next)
}

/** Where the approved unit is now; null if it is not plugged in. */
export function findUnit(name: string, key: string, listed: Listed[]): Listed | null {
  const [unit, second] = listed.filter((each) => keysOf(each).includes(key))
  if (!unit || !second) return unit ?? null
  const [message, next] =
    partOf(unit) === partOf(second)
      ? [`Two units that are plugged in both answer to ${name} (${key}).`, 'Unplug one']
      : [`${name} (${key}) has several interfaces.`, 'Name one in bench.yaml']
  throw new BenchError('device', message, `${next}, or approve again and pick the one that you mean.`)
}
