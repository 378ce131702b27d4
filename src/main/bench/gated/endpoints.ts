// Where a gated command finds its devices: a port on loopback for each, and a pty where the system has them.
import type { Socket } from 'node:net'
import type { LeaseView } from '../../../shared/model/lease'
import type { Device } from '../../instruments/model'
import type { Mount } from '../../system/linux-sandbox'
import { openPtyPair, type PtyPair } from '../../system/pty-pair'
import { variableOf } from '../lease/holding'
import type { Ports } from '../lease/ports'
import type { Addresses } from './addresses'
import type { Connection, GatedLink, Gateway } from './gateway'

/** What is held of a stream for a client that does not read. A real port drops data then, too. */
const MAX_UNREAD_BYTES = 2 ** 20
/** Nothing tells when a pty is opened, so little must have piled up before. */
const MAX_UNREAD_ON_PTY = 4096
/** A client that asks and never reads is cut off when this much is waiting for it. */
const MAX_UNREAD_REPLY_BYTES = 2 ** 28

/** An entry of BENCHGATE_LINKS, from which the Python package knows which addresses to bring to the gate. */
interface LinkEntry extends Addresses {
  devices: string[]
  port: number
  terminator: string
}

export class Endpoints {
  readonly env: Record<string, string> = {}
  readonly devices: LeaseView['devices'] = []
  /** Where each pty is shown in a sandbox. */
  private readonly nodes = new Map<string, string>()
  private readonly ptys: { pty: PtyPair; connection: Connection }[] = []

  constructor(
    private readonly gateway: Gateway,
    private readonly ports: Ports,
    private readonly confined: boolean,
  ) {}

  get mounts(): Mount[] {
    const nodes = [...this.nodes].map(([path, to]): Mount => ({ kind: 'device', path, to }))
    // Nothing can be created in the sandbox's own /dev/pts, so a pty needs a plain folder there.
    const hasPts = nodes.some(({ path }) => path.startsWith('/dev/pts/'))
    return hasPts ? [{ kind: 'empty', path: '/dev/pts' }, ...nodes] : nodes
  }

  async open(addressesOf: (device: Device) => Promise<Addresses>): Promise<void> {
    const entries: LinkEntry[] = []
    for (const link of this.gateway.links) {
      const addresses = await addressesOf(link.first)
      const port = await this.ports.serve((socket) => this.accept(link, null, socket))
      entries.push({
        devices: link.devices.map(({ name }) => name),
        port,
        terminator: link.profile.terminator,
        ...addresses,
      })
      const paths = this.confined ? addresses.serial.filter((path) => path.startsWith('/dev/')) : []
      const usual = paths.length > 0 ? await this.openPty(link, null) : null
      for (const path of paths) this.nodes.set(path, usual ?? path)
      for (const device of link.devices) await this.openOwn(link, device)
    }
    // Otherwise a script would reach these past the gate, where nothing confines it.
    for (const device of this.gateway.withheld) {
      const port = await this.ports.serve(() => this.gateway.refuse(device))
      entries.push({ devices: [device.name], port, terminator: '\n', ...(await addressesOf(device)) })
    }
    this.env.BENCHGATE_LINKS = JSON.stringify(entries)
  }

  /** Takes what is still on its way from a command that has exited. */
  async drain(): Promise<void> {
    await Promise.all(this.ptys.map(({ pty }) => pty.drain()))
    for (const { connection } of this.ptys) void connection.end()
  }

  close(): void {
    for (const { pty } of this.ptys) pty.close()
  }

  private async openOwn(link: GatedLink, device: Device): Promise<void> {
    const number = await this.ports.serve((socket) => this.accept(link, device, socket))
    const pty = process.platform === 'win32' ? null : await this.openPty(link, device)
    const port = pty && this.confined ? `/dev/gated/${device.name}` : pty
    const [url, visa] = [`socket://127.0.0.1:${number}`, `TCPIP::127.0.0.1::${number}::SOCKET`]
    if (pty && port && this.confined) this.nodes.set(port, pty)
    if (port) this.env[variableOf('PORT', device)] = port
    this.env[variableOf('URL', device)] = url
    this.env[variableOf('VISA', device)] = visa
    this.devices.push({ name: device.name, port, variable: port && variableOf('PORT', device), url, visa })
  }

  private async openPty(link: GatedLink, device: Device | null): Promise<string> {
    const pty = await openPtyPair((bytes) => connection.receive(bytes), MAX_UNREAD_REPLY_BYTES)
    const connection = this.gateway.connect(link, device, {
      write: (bytes, asked) => (asked || pty.unread() < MAX_UNREAD_ON_PTY) && pty.write(bytes),
    })
    this.ptys.push({ pty, connection })
    return pty.path
  }

  private accept(link: GatedLink, device: Device | null, socket: Socket): void {
    const connection = this.gateway.connect(link, device, {
      write: (bytes, asked) => {
        if (socket.writableLength > MAX_UNREAD_REPLY_BYTES) socket.destroy()
        else if (socket.writable && (asked || socket.writableLength < MAX_UNREAD_BYTES)) socket.write(bytes)
      },
    })
    const end = (): void => void connection.end().then(() => socket.end())
    socket.on('data', connection.receive).on('end', end).on('close', end)
    connection.opened()
  }
}
