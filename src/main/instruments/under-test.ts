// The device that is the unit under test, and so is another board from one run to the next.
import { z } from 'zod'
import type { YamlNode } from '../system/yaml'
import { findTarget } from './actions'
import type { Device, Target } from './model'
import { requireSingleValue } from './protocols/block'
import { nameOf } from './wire'

export const underTestKey = z
  .union(
    [z.stringbool(), z.strictObject({ serial_number: z.string().min(1) })],
    'it must be true, or name the reading that gives the serial number, as in { serial_number: sn }',
  )
  .optional()

/** `node` is the device's own entry in bench.yaml. */
export function parseUnderTest(
  node: YamlNode,
  written: z.infer<typeof underTestKey>,
  device: Device,
): Device['underTest'] {
  if (!written) return undefined
  const { name, connection } = device
  const at = node.get('under_test')
  if (node.has('finish')) {
    const message = `${name} is taken off the bench after a run, so it cannot be left running.`
    throw node.get('finish').error(message, 'Remove "finish".')
  }
  if ('serialNumber' in connection && connection.serialNumber !== undefined) {
    const message = `${name} is named by its USB serial number, which the next board will not have.`
    throw at.error(message, 'Name it by its id, its socket or its port.')
  }
  if (written === true) return { serial: null }
  const target = at.read(() => findTarget(written.serial_number, { devices: [device], self: device }))
  const { operation } = target
  at.read(() => requireSingleValue(operation))
  if (operation.class !== 'read' || !operation.query || operation.unit || operation.values) {
    throw at.error(`${nameOf(target)} cannot give a serial number.`, 'Name a read that has a query, and no unit.')
  }
  return { serial: operation }
}

/** The reading that gives the unit's serial number, if a board has one. */
export function serialReading(devices: Device[]): Target | null {
  return (
    devices.flatMap((device) => (device.underTest?.serial ? { device, operation: device.underTest.serial } : []))[0] ??
    null
  )
}

export function requireOneSerial(root: YamlNode, devices: Device[]): void {
  const [first, second] = devices.filter(({ underTest }) => underTest?.serial)
  if (!first || !second) return
  const message = `Both ${first.name} and ${second.name} give the serial number, and a run is of one unit.`
  throw root.get('devices').get(second.name).get('under_test').error(message, 'Give one of them under_test: true.')
}
