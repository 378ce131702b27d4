import { type Approval, approvedDevice } from '../gate/approval'
import type { LeasedLink } from '../gate/send'
import type { Device } from '../instruments/model'
import { pinnedSetup } from '../instruments/setup'
import type { Wiring } from './wiring'

/** All the devices that share a link with one, itself included, in bench.yaml's order. */
export function devicesOnLink(wiring: Pick<Wiring, 'linkOf'>, approval: Approval, device: Device): Device[] {
  const unitOf = ({ name }: Device): string | undefined => approvedDevice(approval, name)?.unit
  const [unit, written] = [unitOf(device), JSON.stringify(device.connection)]
  return pinnedSetup(approval).devices.filter((other) => {
    if (other === device || device.connection.kind === 'external') return other === device
    const otherUnit = unitOf(other)
    return unit && otherUnit
      ? wiring.linkOf(other, otherUnit) === wiring.linkOf(device, unit)
      : JSON.stringify(other.connection) === written
  })
}

export function leasedLink(wiring: Pick<Wiring, 'linkOf'>, approval: Approval, device: Device): LeasedLink {
  const devices = devicesOnLink(wiring, approval, device)
  const trip = pinnedSetup(approval).trips.find((each) => devices.includes(each.device))
  return { devices: devices.map(({ name }) => name), trip: trip?.name ?? null }
}
