import { z } from 'zod'
import { describeIssue } from '../../shared/issues'
import { CONNECTION_KINDS } from '../../shared/model/live'
import { describeChoice, labelAt, type PlaceChoice } from '../../shared/model/places'
import type { YamlNode } from '../system/yaml'
import * as keys from './connection-keys'
import { labgridResource } from './labgrid/keys'
import { parseResource } from './visa'

export { type Selector, whole } from './connection-keys'

export type SerialConnection = { kind: 'serial' } & z.infer<typeof keys.serial>
export type UsbConnection = { kind: 'usb' } & z.infer<typeof keys.usb>
export type HidConnection = { kind: 'hid' } & z.infer<typeof keys.hid>
export type TcpConnection = { kind: 'tcp' } & z.infer<typeof keys.tcp>
export type ModbusTcpConnection = { kind: 'modbus-tcp' } & z.infer<typeof keys.modbusTcp>
export type Vxi11Connection = { kind: 'vxi11' } & z.infer<typeof keys.vxi11>
export type Rfc2217Connection = { kind: 'rfc2217' } & z.infer<typeof keys.rfc2217>
/** A connection to something that the system lists. */
export type ListedConnection = SerialConnection | UsbConnection | HidConnection
/** A connection to an address on the network. */
export type LanConnection = TcpConnection | ModbusTcpConnection | Vxi11Connection | Rfc2217Connection
/** A connection that a transport opens. */
export type PluggedConnection = ListedConnection | LanConnection
type ResourceKeys = z.infer<typeof labgridResource>
/** A resource of a labgrid place, which has an address only while the place is held. `place` is null until one is picked. */
export type LabgridConnection = {
  kind: 'labgrid'
  line: Omit<ResourceKeys, 'resource' | 'over' | 'pace'>
} & PlaceChoice &
  Pick<ResourceKeys, 'resource' | 'over' | 'pace'>
export type Connection =
  | PluggedConnection
  | LabgridConnection
  | { kind: 'simulator'; model: string }
  /** Reached only by the project's own code. */
  | { kind: 'external'; description: string; also?: keys.Selector[] }

/** The keys of each connection that a transport opens. */
export const PLUGGED_KEYS = {
  serial: keys.serial,
  usb: keys.usb,
  hid: keys.hid,
  tcp: keys.tcp,
  'modbus-tcp': keys.modbusTcp,
  vxi11: keys.vxi11,
  rfc2217: keys.rfc2217,
} satisfies Record<PluggedConnection['kind'], z.ZodType>

export const CONNECTION_KEYS = CONNECTION_KINDS

/** A VISA resource is read as the connection that it means, so a unit is the same whichever way it is named. */
function parseVisa(node: YamlNode): { kind: PluggedConnection['kind']; schema: z.ZodType<{ also: keys.Selector[] }> } {
  const { resource, ...more } = node.as(keys.visa)
  const { kind, fields } = node.read(() => parseResource(resource))
  const [issue] = PLUGGED_KEYS[kind].safeParse(fields).error?.issues ?? []
  if (issue) throw node.error(describeIssue(`The ${issue.path.join('.')} in ${resource}`, issue), 'Correct it.')
  const twice = Object.keys(fields).find((key) => key in more)
  if (twice) throw node.get(twice).error(`The resource gives the ${twice} already.`, 'Remove this one.')
  return { kind, schema: z.preprocess(() => ({ ...more, ...fields }), PLUGGED_KEYS[kind]) }
}

function parseLabgrid(node: YamlNode, name: string, choice: PlaceChoice | null): LabgridConnection {
  const { resource, over, pace, ...line } = node.as(labgridResource)
  if (choice) return { kind: 'labgrid', ...choice, resource, over, pace, line }
  const next = 'Add to bench.yaml, beside "devices": labgrid: { coordinator: HOST, place: NAME }'
  throw node.error(`${name} is a labgrid resource, but no place is named.`, next)
}

export function parseConnection(device: YamlNode, name: string, choice: PlaceChoice | null = null): Connection {
  const [key, second] = CONNECTION_KEYS.filter((each) => device.has(each))
  if (!key || second) {
    const message = second ? `${name} has both ${key} and ${second}.` : `${name} has no connection.`
    throw device.error(message, `Give it one of ${CONNECTION_KEYS.join(', ')}.`)
  }
  const node = device.get(key)
  const { also } = device.as(z.object({ also: keys.also.default([]) }))
  if (key === 'simulator') return { kind: key, model: node.as(z.string().min(1)) }
  if (key === 'labgrid') return parseLabgrid(node, name, choice)
  if (key === 'external') {
    return { kind: key, also, description: typeof node.value === 'string' && node.value !== 'true' ? node.value : '' }
  }
  const { kind, schema } = key === 'visa' ? parseVisa(node) : { kind: key, schema: PLUGGED_KEYS[key] }
  const written = node.as<{ also: keys.Selector[] }>(schema)
  return { kind, ...written, also: [...written.also, ...also] } as PluggedConnection
}

export function isPlugged(connection: Connection): connection is PluggedConnection {
  return connection.kind in PLUGGED_KEYS
}

/** What else the unit may appear as on this computer, as in its bootloader. */
export const alsoOf = (connection: Connection): keys.Selector[] => ('also' in connection && connection.also) || []

export const isModbusTcp = (connection: Connection | undefined): boolean =>
  (connection?.kind === 'labgrid' ? connection.over : connection?.kind) === 'modbus-tcp'

export const labelOf = ({ name, connection }: { name: string; connection: Connection }): string =>
  labelAt(name, connection.kind === 'labgrid' ? connection.place : null)

export const isOnLan = (connection: Connection): connection is LanConnection => 'host' in connection

/** Whether it has a baud rate and control lines. */
export const isSerialLine = (connection: Connection): connection is SerialConnection | Rfc2217Connection =>
  'baud' in connection

const bracketed = (host: string): string => (host.includes(':') ? `[${host}]` : host)

export function hostAndPort({ host, port }: { host: string; port?: number }): string {
  return port === undefined ? bracketed(host) : `${bracketed(host)}:${port}`
}

/** What tells a unit on the network from every other. A gateway has many devices behind one VXI-11 server. */
export function lanAddress(connection: LanConnection): string {
  return connection.kind === 'vxi11' ? `${hostAndPort(connection)} ${connection.device}` : hostAndPort(connection)
}

/** How other programs name it: PyVISA for VXI-11, and pySerial for RFC 2217. */
export function lanResource(connection: LanConnection): string {
  // Some servers never confirm DTR and RTS, and without this option pySerial then fails to open.
  if (connection.kind === 'rfc2217') return `rfc2217://${hostAndPort(connection)}?ign_set_control`
  if (connection.kind !== 'vxi11') return hostAndPort(connection)
  const { host, port, device } = connection
  return `TCPIP::${bracketed(host)}${port ? `,${port}` : ''}::${device}::INSTR`
}

const given = (parts: unknown[], separator: string): string => parts.filter(Boolean).join(separator)

function describeSelector({ path, id, serialNumber, position }: keys.Selector): string {
  return given([path, id, serialNumber, position && `at ${position}`], ' ')
}

function describeLine(connection: SerialConnection | Rfc2217Connection): string {
  const { baud, dataBits, parity, stopBits, flow, dtr, rts } = connection
  const frame = `${dataBits}${parity.charAt(0).toUpperCase()}${stopBits}`
  const level = (line: string, on?: boolean): string => (on === undefined ? '' : `${line} ${on ? 'on' : 'off'}`)
  const handshake = { none: '', rtscts: 'RTS/CTS', xonxoff: 'XON/XOFF' }[flow]
  return given([`${baud} baud`, frame !== '8N1' && frame, handshake, level('DTR', dtr), level('RTS', rts)], ', ')
}

function describeWay(connection: Connection): string {
  switch (connection.kind) {
    case 'serial':
      return `Serial ${describeSelector(connection) || 'port'}, ${describeLine(connection)}`
    case 'usb':
    case 'hid':
      return `${connection.kind.toUpperCase()} ${describeSelector(connection) || 'device'}`
    case 'tcp':
      return `TCP ${lanAddress(connection)}`
    case 'modbus-tcp':
      return `Modbus TCP ${lanAddress(connection)}`
    case 'vxi11':
      return `VXI-11 ${lanAddress(connection)}`
    case 'rfc2217':
      return `RFC 2217 ${lanAddress(connection)}, ${describeLine(connection)}`
    case 'labgrid':
      return `labgrid's ${connection.resource} of ${describeChoice(connection)}, at ${connection.coordinator}`
    case 'simulator':
      return `Simulated ${connection.model}`
    case 'external':
      return connection.description || "Reached only by the project's own code"
  }
}

export function describeConnection(connection: Connection): string {
  const part = 'interface' in connection ? connection.interface : undefined
  const also = alsoOf(connection).map((other) => `also ${describeSelector(other)}`)
  return given([describeWay(connection), part !== undefined && `interface ${part}`, ...also], ', ')
}
