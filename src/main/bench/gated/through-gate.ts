import path from 'node:path'
import { approvedDevice } from '../../gate/approval'
import type { Device } from '../../instruments/model'
import { MIRROR_FOLDER } from '../../ledger/mirror'
import { makeProtectedFolders, mountsOf } from '../../system/linux-mounts'
import type { Offline } from '../../system/linux-offline'
import type { Holding } from '../lease/holding'
import type { LeaseContext } from '../lease/lease'
import type { Ports } from '../lease/ports'
import { addressesOf } from './addresses'
import { Endpoints } from './endpoints'
import type { Gateway } from './gateway'

/** Links that Benchgate keeps, so that a command speaks to Benchgate. */
export class ThroughGate implements Holding {
  private readonly endpoints: Endpoints

  constructor(
    private readonly gateway: Gateway,
    private readonly context: LeaseContext,
    private readonly ports: Ports,
  ) {
    this.endpoints = new Endpoints(gateway, ports, context.confined)
  }

  async take(): Promise<Device[]> {
    await this.gateway.open()
    return this.gateway.devices
  }

  async offer(): ReturnType<Holding['offer']> {
    const { access, broker } = this.context
    const unitOf = ({ name }: Device): string => approvedDevice(access.permit.approval, name)?.unit ?? ''
    await this.endpoints.open((device) => addressesOf(device, unitOf(device), broker.wiring))
    return { devices: this.endpoints.devices, env: this.endpoints.env, tapped: true }
  }

  /** Nobody may have reviewed the code, so it gets no more than an agent does, and no network. */
  async confinement(command: string | string[], env: NodeJS.ProcessEnv): Promise<Offline> {
    const { root, stationHome, resources } = this.context
    const words = Array.isArray(command) ? command : command.split(/[\s"'=]+/)
    const tools = [process.execPath, resources, ...words, ...(env.PYTHONPATH ?? '').split(path.delimiter)]
    await makeProtectedFolders(path.join(root, MIRROR_FOLDER), null, stationHome)
    const place = { root, cwd: root, gitFolder: null, stationHome, shared: [], tools, env }
    const mounts = await mountsOf({ ...place, readOnly: [MIRROR_FOLDER, '.git'], logins: false })
    const { ports, listening } = this.ports
    return { mounts: [...mounts, ...this.endpoints.mounts], ports, listening }
  }

  async finish(): Promise<void> {
    await Promise.all([this.ports.drain(), this.endpoints.drain()])
    await this.gateway.finish()
  }

  async close(): Promise<void> {
    this.gateway.close()
    this.endpoints.close()
  }
}
