import { BenchError } from '../../shared/errors'
import type { Grant } from '../ledger/events'
import { isPlugged } from '../instruments/connection'
import type { Device } from '../instruments/model'
import { locate } from '../instruments/transports'
import type { Connect, Link, LinkEvents } from '../instruments/transports/link'
import { whereIs } from '../instruments/transports/whereabouts'

export const SIMULATED = 'a simulator'

export interface ReachPorts {
  /** The simulator that stands for a device, if one does. */
  simulate(device: Device): Connect | null
  /** Takes an address against every other workspace, and gives the function that lets it go. */
  hold(address: string, device: Device): Promise<() => Promise<void>>
}

/** A device that Benchgate has let go of. No other workspace gets it until it is released. */
export interface Handover {
  /** Where the project's code finds it, and the device nodes that it needs for that. */
  port: string | null
  nodes: string[]
  /** For a tap, which stands between the code and the device. */
  connect: Connect
  release(): Promise<void>
}

/** Finds the unit that a grant names, and takes it against other workspaces. Only the broker uses it. */
export class Reach {
  constructor(private readonly ports: ReachPorts) {}

  async forLease(device: Device, grant: Grant): Promise<Handover> {
    const connect = (events: LinkEvents): Promise<Link> =>
      this.ports.simulate(device)?.(events) ?? this.locate(device, grant).then((found) => found.connect(events))
    if (device.connection.kind === 'external' || this.ports.simulate(device)) {
      return { port: null, nodes: [], connect, release: async () => {} }
    }
    const { address, port, nodes } = await whereIs(device.name, device.connection, unitOf(device, grant))
    return { port, nodes, connect, release: await this.ports.hold(address, device) }
  }

  async forSession(
    device: Device,
    grant: Grant,
  ): Promise<{ address: string; connect: Connect; release: () => Promise<void> }> {
    const simulator = this.ports.simulate(device)
    if (simulator) return { address: SIMULATED, connect: simulator, release: async () => {} }
    const found = await this.locate(device, grant)
    return { ...found, release: await this.ports.hold(found.address, device) }
  }

  private async locate(device: Device, grant: Grant): ReturnType<typeof locate> {
    if (!isPlugged(device.connection)) throw mayNotOpen(device)
    return locate(device.name, device.connection, unitOf(device, grant))
  }
}

function mayNotOpen({ name }: Device): BenchError {
  return new BenchError('refused', `Benchgate may not open ${name}.`, 'Check bench.yaml and the approval.')
}

function unitOf(device: Device, grant: Grant): string {
  const unit = grant.devices.find(({ name }) => name === device.name)?.unit
  if (!unit) throw mayNotOpen(device)
  return unit
}
