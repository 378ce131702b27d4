import { type Grant, grantedDevice } from '../gate/grant'
import type { LeasedLink } from '../gate/send'
import type { Device } from '../instruments/model'
import { pinnedSetup } from '../instruments/setup'
import type { Wiring } from './wiring'

/** All the devices that share a link with one, itself included, in bench.yaml's order. */
export function devicesOnLink(wiring: Pick<Wiring, 'linkOf'>, grant: Grant, device: Device): Device[] {
  const unitOf = ({ name }: Device): string | undefined => grantedDevice(grant, name)?.unit
  const [unit, written] = [unitOf(device), JSON.stringify(device.connection)]
  return pinnedSetup(grant).devices.filter((other) => {
    if (other === device || device.connection.kind === 'external') return other === device
    const otherUnit = unitOf(other)
    return unit && otherUnit
      ? wiring.linkOf(other, otherUnit) === wiring.linkOf(device, unit)
      : JSON.stringify(other.connection) === written
  })
}

export function leasedLink(wiring: Pick<Wiring, 'linkOf'>, grant: Grant, device: Device): LeasedLink {
  const devices = devicesOnLink(wiring, grant, device)
  const trip = pinnedSetup(grant).trips.find((each) => devices.includes(each.device))
  return { devices: devices.map(({ name }) => name), trip: trip?.name ?? null }
}
