import { z } from 'zod'
import type { YamlNode } from '../system/yaml'
import * as keys from './connection-keys'

export { type Selector, whole } from './connection-keys'

export type SerialConnection = { kind: 'serial' } & z.infer<typeof keys.serial>
export type UsbConnection = { kind: 'usb' } & z.infer<typeof keys.usb>
export type HidConnection = { kind: 'hid' } & z.infer<typeof keys.hid>
export type TcpConnection = { kind: 'tcp' } & z.infer<typeof keys.tcp>
/** A connection to something that the system lists. */
export type ListedConnection = SerialConnection | UsbConnection | HidConnection
/** A connection that a transport opens. */
export type PluggedConnection = ListedConnection | TcpConnection
export type Connection =
  | PluggedConnection
  | { kind: 'simulator'; model: string }
  /** Reached only by the project's own code. */
  | { kind: 'external'; description: string; also?: keys.Selector[] }

export const CONNECTION_KEYS = ['serial', 'usb', 'hid', 'tcp', 'simulator', 'external'] as const

export function parseConnection(device: YamlNode, name: string): Connection {
  const [kind, second] = CONNECTION_KEYS.filter((key) => device.has(key))
  if (!kind || second) {
    const message = second ? `${name} has both ${kind} and ${second}.` : `${name} has no connection.`
    throw device.error(message, `Give it one of ${CONNECTION_KEYS.join(', ')}.`)
  }
  const node = device.get(kind)
  const { also } = device.as(z.object({ also: keys.also.default([]) }))
  const read = <T extends { also: keys.Selector[] }>(schema: z.ZodType<T>): T => {
    const written = node.as(schema)
    return { ...written, also: [...written.also, ...also] }
  }
  switch (kind) {
    case 'serial':
      return { kind, ...read(keys.serial) }
    case 'usb':
      return { kind, ...read(keys.usb) }
    case 'hid':
      return { kind, ...read(keys.hid) }
    case 'tcp':
      return { kind, ...read(keys.tcp) }
    case 'simulator':
      return { kind, model: node.as(z.string().min(1)) }
    case 'external':
      return { kind, also, description: typeof node.value === 'string' && node.value !== 'true' ? node.value : '' }
  }
}

export function isPlugged(connection: Connection): connection is PluggedConnection {
  return connection.kind !== 'simulator' && connection.kind !== 'external'
}

export function hostAndPort({ host, port }: TcpConnection): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`
}

const given = (parts: unknown[], separator: string): string => parts.filter(Boolean).join(separator)

function describeSelector({ path, id, serialNumber, position }: keys.Selector): string {
  return given([path, id, serialNumber, position && `at ${position}`], ' ')
}

function describeLine({ baud, dataBits, parity, stopBits, flow, dtr, rts }: SerialConnection): string {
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
      return `TCP ${hostAndPort(connection)}`
    case 'simulator':
      return `Simulated ${connection.model}`
    case 'external':
      return connection.description || "Reached only by the project's own code"
  }
}

export function describeConnection(connection: Connection): string {
  const part = 'interface' in connection ? connection.interface : undefined
  const others = (connection.kind !== 'simulator' && connection.also) || []
  const also = others.map((other) => `also ${describeSelector(other)}`)
  return given([describeWay(connection), part !== undefined && `interface ${part}`, ...also], ', ')
}
