import { open } from 'node:fs/promises'
import { setImmediate } from 'node:timers/promises'
import type { HIDAsync } from 'node-hid'
import { BenchError } from '../../../shared/errors'
import { hex4, type Sighting } from '../units'
import { causeOf, noSuchRoute, openFault } from './faults'
import { Life } from './life'
import type { Link, LinkEvents, Route } from './link'
import { hasHidNodes, usbPlaceOf } from './linux-sysfs'

const UNNUMBERED: Route = { kind: 'report', reportId: 0 }

/** One unit for each path: Linux and macOS list a path once for each of its collections. */
export async function listHid(): Promise<Sighting[]> {
  if (process.platform === 'linux' && !(await hasHidNodes())) return []
  const { devicesAsync } = await import('node-hid')
  const units = new Map<string, Sighting>()
  for (const { path, usagePage = 0, usage = 0, ...device } of await devicesAsync()) {
    if (!path) continue
    const unit: Sighting = units.get(path) ?? {
      transport: 'hid',
      path,
      label: [device.manufacturer, device.product].filter(Boolean).join(' ') || 'HID device',
      id: `${hex4(device.vendorId)}:${hex4(device.productId)}`,
      serialNumber: device.serialNumber || null,
      ...(device.interface >= 0 && { interface: device.interface }),
      ...((await usbPlaceOf('hidraw', path)) ?? { position: null, plug: null }),
    }
    units.set(path, { ...unit, usages: [...(unit.usages ?? []), { usagePage, usage }] })
  }
  return [...units.values()]
}

async function openNode(path: string): Promise<HIDAsync> {
  const { HIDAsync } = await import('node-hid')
  try {
    return await HIDAsync.open(path)
  } catch (error) {
    // The library does not say why; the system does.
    if (process.platform === 'linux') await (await open(path, 'r+')).close()
    throw error
  }
}

export async function openHid({ path, id }: Sighting, events: LinkEvents): Promise<Link> {
  const device = await openNode(path).catch((error: unknown) =>
    Promise.reject(openFault({ transport: 'hid', path, id }, causeOf(error))),
  )
  const life = new Life(events, () => device.close())
  device.on('error', () => life.lose('it was unplugged'))
  device.on('data', life.data)
  // The library starts to read on the next tick, and throws uncaught if it has been closed by then.
  await setImmediate()

  /** The system takes the first byte for the report id, and drops it if it is 0. */
  const deliver = async (bytes: Buffer, route: Extract<Route, { reportId: number }>): Promise<void> => {
    const report = Buffer.concat([Buffer.of(route.reportId), bytes])
    if (route.kind === 'report') return void (await device.write(report))
    if (bytes.length > 0) await device.sendFeatureReport(report)
    if (route.length === 0 || life.over) return
    const reply = await device.getFeatureReport(route.reportId, route.length + 1)
    life.data(route.reportId === 0 ? reply.subarray(1) : reply)
  }

  return {
    close: life.close,
    async write(bytes, { route = UNNUMBERED } = {}) {
      life.requireOpen()
      if (route.kind !== 'report' && route.kind !== 'feature') throw noSuchRoute(route)
      await deliver(bytes, route).catch((error: unknown) => {
        const message = `${path} did not take report ${route.reportId}: ${causeOf(error)}.`
        throw new BenchError('device', message, "Check its cable, and the report's id and length in the profile.")
      })
    },
  }
}
