// From a resource of a place to the address that reaches it.
import { BenchError } from '../../../shared/errors'
import { adviseChoice } from '../../../shared/nearest-word'
import type { LabgridConnection, LanConnection } from '../connection'
import type { Resource } from './coordinator'

const USUAL_BAUD = 115_200

/** A serial port has a number only while its place is acquired, and another each time. */
export const isServed = ({ cls, params, available }: Resource): boolean =>
  cls !== 'NetworkSerialPort' || !available || typeof params.port === 'number'

/** An exporter serves a serial port only while its place is acquired. All else has a lasting address. */
export const isSerialPort = ({ resource }: LabgridConnection, resources: Resource[]): boolean =>
  resources.some(({ name, cls }) => name === resource && cls === 'NetworkSerialPort')

/** Why a place's resource of that name cannot be a device. `what` follows the name of the place. */
export function faultOfResource(name: string, resources: Resource[]): { what: string; next: string } | null {
  const [resource, second] = resources.filter((each) => each.name === name)
  if (!resource) {
    const names = resources.map((each) => each.name)
    const correct = `${adviseChoice(name, names)} Correct bench.yaml, and approve again.`
    return { what: `has no resource "${name}"`, next: names.length ? correct : 'Check that its exporter is running.' }
  }
  if (second) return { what: `has two resources called "${name}"`, next: 'Rename one in the matches of the place.' }
  const { available, cls } = resource
  if (!available) return { what: `has "${name}", but it is not available`, next: 'Check its cable and its exporter.' }
  if (cls === 'NetworkSerialPort' || cls === 'NetworkService') return null
  return { what: `has "${name}" as a ${cls}`, next: 'Benchgate reaches a NetworkSerialPort or a NetworkService.' }
}

export function connectionTo(connection: LabgridConnection, resources: Resource[]): LanConnection {
  const { resource: name, place, over, pace, line } = connection
  const fault = (what: string, next: string): BenchError =>
    new BenchError('device', `The place ${place} ${what}.`, next)
  const unfit = faultOfResource(name, resources)
  if (unfit) throw fault(unfit.what, unfit.next)
  const { cls, params = {} } = resources.find((each) => each.name === name) ?? {}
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
