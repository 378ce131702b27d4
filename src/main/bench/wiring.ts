import { BenchError } from '../../shared/errors'
import { type Approval, approvedDevice, refusal } from '../gate/approval'
import { isOnLan, isPlugged, type LabgridConnection, type LanConnection } from '../instruments/connection'
import { findConnection } from '../instruments/labgrid/resources'
import type { Device } from '../instruments/model'
import { pinnedSetup } from '../instruments/setup'
import { locate } from '../instruments/transports'
import type { Connect } from '../instruments/transports/link'
import { whereIs } from '../instruments/transports/whereabouts'
import type { SimulatedBench } from '../simulators/bench'
import { isPlayed } from '../simulators/played'
import { isSimulatedUnit } from '../station/endpoints'
import { deviceClaimFile, type Site } from '../station/station'
import { claim } from '../system/claim'
import type { Wired } from './outputs/outputs'
import type { Places } from './places/places'

/** The address of a simulator in this process. */
export const SIMULATED = 'a simulator'

/** A link that has been found, and taken against every other workspace until it is released. */
export interface Claimed {
  address: string
  simulated: boolean
  connect: Connect
  release(): Promise<void>
}

/** A link that Benchgate has let go of. `port` is where a command finds it, and `nodes` what it needs for that. */
export interface Handover extends Pick<Claimed, 'connect' | 'release'> {
  port: string | null
  nodes: string[]
}

/** How a bench gets to its devices. `unit` is the key of the approved unit. */
export interface Wiring {
  /** Devices that give the same key share one link. */
  linkOf(device: Device, unit: string): string
  /** As of the last look. */
  isSimulated(device: Device): boolean
  claim(device: Device, unit: string, isSafeList?: boolean): Promise<Claimed>
  /** Where a labgrid resource of this name is, at each place that has one. */
  addressesOf?(connection: LabgridConnection): Promise<LanConnection[]>
  handOver(device: Device, unit: string): Promise<Handover>
}

const nothing = async (): Promise<void> => {}
const mayNotOpen = ({ name }: Device): BenchError =>
  refusal(`Benchgate may not open ${name}.`, 'Check bench.yaml and the approval.')

export function linkOf({ name, connection }: Device, unit: string): string {
  if (connection.kind === 'simulator') return `simulator ${connection.model}`
  if (connection.kind === 'external') return `external ${name}`
  if (connection.kind === 'labgrid')
    return `labgrid ${connection.coordinator} ${connection.place} ${connection.resource}`
  if (isOnLan(connection)) return unit.replace(/^(\w+) localhost(?=[: ])/, '$1 127.0.0.1')
  // The key of a USB unit names the whole device.
  return connection.kind === 'usb' && connection.interface !== undefined ? `${unit} #${connection.interface}` : unit
}

/** Whether a link is to a resource of that labgrid place. */
export const isLinkAt = (link: string, place: string): boolean =>
  /^labgrid \S+ (.*)/.exec(link)?.[1]?.startsWith(`${place} `) ?? false

export function wiredAs(wiring: Wiring, approval: Approval, device: Device): Wired {
  const link = wiring.linkOf(device, approvedDevice(approval, device.name)?.unit ?? '')
  return { device, link, simulated: wiring.isSimulated(device) }
}

/** The names of those that are no simulators. */
export const realDevices = (wiring: Wiring, approval: Approval): Set<string> =>
  new Set(pinnedSetup(approval).devices.flatMap((device) => (wiring.isSimulated(device) ? [] : device.name)))

/** This computer's own ports, and the simulators that bench.yaml names. */
export class StationWiring implements Wiring {
  readonly linkOf = linkOf
  /** The connections that reached a served simulator when they were last looked at, as JSON. */
  private readonly served = new Set<string>()

  constructor(
    private readonly home: string,
    private readonly site: Site,
    private readonly simulators: Pick<SimulatedBench, 'connect'>,
    private readonly places: Places,
  ) {}

  isSimulated({ connection }: Device): boolean {
    return connection.kind === 'simulator' || this.served.has(JSON.stringify(connection))
  }

  async findSimulators(devices: Device[]): Promise<void> {
    for (const { connection } of devices) {
      const address = connection.kind === 'labgrid' ? this.places.addressOf(connection) : connection
      if (!address) continue
      const served = await isSimulatedUnit(this.home, address)
      this.served[served ? 'add' : 'delete'](JSON.stringify(connection))
    }
  }

  addressesOf(connection: LabgridConnection): Promise<LanConnection[]> {
    return this.places
      .list(connection.coordinator)
      .then((all) => all.flatMap(({ resources }) => findConnection(connection, resources) ?? []))
  }

  async claim(device: Device, unit: string, isSafeList: boolean = false): Promise<Claimed> {
    const found = await this.locate(device, unit, isSafeList)
    await this.findSimulators([device])
    const release = found.address === SIMULATED ? nothing : await this.take(found.address)
    return { ...found, simulated: this.isSimulated(device), release }
  }

  async handOver(device: Device, unit: string): Promise<Handover> {
    const connect: Connect = async (events) => (await this.locate(device, unit, false)).connect(events)
    const { name, connection: given } = device
    const connection = given.kind === 'labgrid' ? await this.places.reach(given) : given
    if (!isPlugged(connection)) return { port: null, nodes: [], connect, release: nothing }
    const { address, port, nodes } = await whereIs(name, connection, unit)
    return { port, nodes, connect, release: await this.take(address) }
  }

  private async locate(
    device: Device,
    unit: string,
    isSafeList: boolean,
  ): Promise<Pick<Claimed, 'address' | 'connect'>> {
    const { name, connection } = device
    if (connection.kind === 'external') throw mayNotOpen(device)
    if (connection.kind === 'labgrid')
      return this.places.locate(connection, isSafeList, (address) => locate(name, address, unit))
    if (connection.kind !== 'simulator') return locate(name, connection, unit)
    return { address: SIMULATED, connect: this.simulators.connect(connection.model, device.profile) }
  }

  private async take(address: string): Promise<() => Promise<void>> {
    // With a full disk there is no claim to be had, and the system's own lock on the port has to do.
    const taken = await claim(deviceClaimFile(this.home, address), this.site.root).catch(() => null)
    if (!taken || 'release' in taken) return taken?.release ?? nothing
    const { label } = taken.holder
    const next =
      label === this.site.root
        ? 'If two devices share it, give both the same connection in bench.yaml.'
        : 'Stop it there first.'
    throw new BenchError('device', `${address} is in use by Benchgate, for ${label}.`, next)
  }
}

/** A simulator for each device: its profile's model, or else one that is played from the profile alone. */
export function rehearsalWiring(simulators: SimulatedBench): Wiring {
  const modelOf = ({ connection, profile }: Device): string | null =>
    connection.kind === 'simulator' ? connection.model : (profile?.simulator ?? null)
  // The channels of a played instrument share it, as they share their connection.
  const standInOf = ({ name, connection, profile }: Device): string =>
    `stand-in ${isPlayed(profile) ? JSON.stringify([profile?.reference, profile?.modbus.unit, connection]) : name}`
  return {
    linkOf: (device) => modelOf(device) ?? standInOf(device),
    isSimulated: (device) => device.connection.kind === 'simulator' || device.profile !== null,
    async claim(device) {
      const model = modelOf(device)
      const { profile } = device
      const connect = model
        ? simulators.connect(model, profile)
        : profile && simulators.play(standInOf(device), profile)
      if (!connect) throw mayNotOpen(device)
      return { address: SIMULATED, simulated: true, connect, release: nothing }
    },
    handOver: (device) => Promise.reject(mayNotOpen(device)),
  }
}
