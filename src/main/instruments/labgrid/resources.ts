// From a resource of a place to the address that reaches it.
import { BenchError } from '../../../shared/errors'
import type { LabgridConnection, LanConnection } from '../connection'
import type { Resource } from './coordinator'

const USUAL_BAUD = 115_200

/** A serial port has a number only while its place is acquired, and another each time. */
export const isServed = ({ cls, params, available }: Resource): boolean =>
  cls !== 'NetworkSerialPort' || !available || typeof params.port === 'number'

/** An exporter serves a serial port only while its place is acquired. All else has a lasting address. */
export const isSerialPort = ({ resource }: LabgridConnection, resources: Resource[]): boolean =>
  resources.some(({ name, cls }) => name === resource && cls === 'NetworkSerialPort')

export function connectionTo(connection: LabgridConnection, resources: Resource[]): LanConnection {
  const { resource: name, place, over, pace, line } = connection
  const fault = (what: string, next: string): BenchError =>
    new BenchError('device', `The place ${place} ${what}.`, next)
  const [resource, second] = resources.filter((each) => each.name === name)
  if (!resource) {
    const names = resources.map((each) => each.name).join(', ')
    throw fault(
      `has no resource "${name}"`,
      names ? `It has ${names}. Correct bench.yaml, and approve again.` : 'Check that its exporter is running.',
    )
  }
  if (second) throw fault(`has two resources called "${name}"`, 'Rename one in the matches of the place.')
  if (!resource.available) throw fault(`has "${name}", but it is not available`, 'Check its cable and its exporter.')
  const { cls, params } = resource
  if (cls !== 'NetworkSerialPort' && cls !== 'NetworkService') {
    throw fault(`has "${name}" as a ${cls}`, 'Benchgate reaches a NetworkSerialPort or a NetworkService.')
  }
  const host = params.host ?? params.address
  const { port, speed, protocol } = params
  if (typeof host !== 'string' || typeof port !== 'number') {
    throw fault(`gives no address for "${name}"`, 'Check its exporter, and that ser2net is installed there.')
  }
  const address = { host, port, pace, also: [] }
  if (cls === 'NetworkService') {
    // The port of a VXI-11 server is found through its port mapper.
    return over === 'vxi11' ? { ...address, kind: over, port: undefined, device: 'inst0' } : { ...address, kind: over }
  }
  if (protocol === 'raw') return { ...address, kind: 'tcp' }
  return { ...address, ...line, kind: 'rfc2217', baud: line.baud ?? (typeof speed === 'number' ? speed : USUAL_BAUD) }
}

/** The same, or null where opening it would give a fault. */
export function findConnection(connection: LabgridConnection, resources: Resource[]): LanConnection | null {
  try {
    return connectionTo(connection, resources)
  } catch {
    return null
  }
}
