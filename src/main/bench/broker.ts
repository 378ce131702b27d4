import { BenchError, toFailure } from '../../shared/errors'
import type { Ending } from '../../shared/model/run'
import { approvedDevice, lapseOf, refusal } from '../gate/approval'
import { noPlace } from '../gate/places'
import { type Extent, PURPOSES } from '../gate/purposes'
import { extentOf, gatedRefusal, identifyRefusal, leaseRefusal, type Request, sendRefusal } from '../gate/send'
import { loggedWire } from '../instruments/codec/codec'
import type { FrameSink } from '../instruments/frames'
import { alsoOf, labelOf } from '../instruments/connection'
import type { Command, Device } from '../instruments/model'
import { OtherUnit, type Receipt } from '../instruments/protocols/protocol'
import { type Flow, Stream } from '../instruments/protocols/stream/stream'
import { describeBytes, NO_PROFILE } from '../instruments/raw'
import { doubt, type Monitor } from '../instruments/session'
import { pinnedSetup } from '../instruments/setup'
import { bareRequest, nameOf, openRequestOf, requestOf, wireOf } from '../instruments/wire'
import type { Clock } from '../system/clock'
import { abortable } from '../system/time'
import type { Access } from './access'
import { Exchange, withinLimit } from './exchange'
import { type Connected, type Link, type LinkPorts, Links, record, requireFit } from './links'
import { limitedSettings } from './settings'
import { showsOn } from './settings'
import { devicesOnLink, leasedLink } from './sharing'
import type { Handover, Wiring } from './wiring'

export interface BrokerPorts extends LinkPorts {
  /** Is awaited before a request that changes a device joins the queue for its link. */
  beforeDriving(access: Access, request: Request): Promise<void>
  arm(access: Access, device: Device, request?: Request): Promise<void>
  mayBeOn(access: Access, device: Device): boolean
  /** A reading has shown that the device is not as its safe list leaves it. */
  seenOn(access: Access, device: Device): void
  /** Is told of a reading that a step has passed, by its `device.operation`. */
  observed(name: string, value: number): void
  /** Ends what is under way, and runs the safe lists. */
  alarm(ending: Ending): void
}

/** Takes the reply, if there is one. It holds only once its receipt, if it has one, has been verified. */
export type Reader<T> = (reply: string | null, receipt: Receipt | null) => T

/** The only way to a device: ask the gate, log, send. */
export class Broker {
  readonly clock: Clock
  readonly wiring: Wiring
  private readonly links: Links

  constructor(private readonly ports: BrokerPorts) {
    this.clock = ports.clock
    this.wiring = ports.wiring
    this.links = new Links(ports)
  }

  isOpen(device: Device): boolean {
    return this.links.last(device)?.session.ended === null
  }

  observed(name: string, value: number): void {
    this.ports.observed(name, value)
  }

  /** With `sinceMs`, only if the unit that gave it has been reached since. Another may have taken its place. */
  identityOf(device: Device, sinceMs: number = -Infinity): string | null {
    const last = this.links.last(device)
    return last && last.usedMs >= sinceMs ? (last.instrument.identified?.identity ?? null) : null
  }

  /**
   * Carries out a command, opening the device if need be. When `read` throws, the next reply is not believed until both
   * sides are in step again. `restarts` says that the device may now leave the bus.
   */
  async execute<T>(access: Access, asked: Command, read: Reader<T>, restarts: boolean = false): Promise<T> {
    const command = withinLimit(asked, access.permit.approval)
    const { device, operation } = command
    const request = requestOf(command)
    if (request.class !== 'read') await this.beforeDriving(access, device, request)
    return this.inTurn(access, device, request, async (link) => {
      let mayHaveGone = false
      const prepare = async (): Promise<void> => {
        const { send, query } = wireOf(command)
        const lines = command.kind === 'set' || !query ? send : [...send, query]
        const wire = device.profile?.codec ? await loggedWire(device.profile, lines, access.signal) : lines
        // The readbacks before it took time, and a write that is refused is neither armed nor logged.
        link.job?.check()
        await this.prepare(access, device, request, wire)
        link.restarting = restarts
        mayHaveGone = true
      }
      if (device.profile?.sharedSwitch && request.class === 'actuate' && !request.towardsSafe) {
        await this.requireOthersWithin(link, access, command)
      }
      const connected = await this.connect(link, access, device)
      const exchange = this.exchange(connected, access, device, prepare)
      // A preset or a reset acts on every channel of an instrument, also when its answer never comes.
      const wide = request.class !== 'read' && (command.kind !== 'set' || !operation.readback)
      const recheck = async (): Promise<void> => {
        if (mayHaveGone && wide && !request.towardsSafe && !restarts)
          await this.recheckOthers(link, access, device, nameOf(command))
      }
      let result: T
      try {
        const reply = await exchange.carryOut(command, restarts)
        result = read(reply, exchange.receipt)
        if (request.class === 'read' && reply !== null && showsOn(command, reply)) this.ports.seenOn(access, device)
      } catch (error) {
        // What that finds starts an ending of its own, and the first fault is the caller's news.
        if (!access.signal.aborted) await recheck().catch(() => {})
        throw error
      }
      await recheck()
      return result
    })
  }

  /** The same, for a reply that is relied on at once. */
  async executeVerified<T>(access: Access, command: Command, read: (reply: string | null) => T): Promise<T> {
    const { result, receipt } = await this.execute(access, command, (reply, receipt) => ({
      result: read(reply),
      receipt,
    }))
    const fault = await this.verify(access, command.device, receipt)
    if (fault) throw fault
    return result
  }

  /** Sees whether the link was in step for a receipt's replies. Gives why not, or null. */
  async verify(access: Access, device: Device, receipt: Receipt | null, brief?: boolean): Promise<BenchError | null> {
    const isSafeList = access.permit.purpose === 'safe'
    if (!receipt?.open && !isSafeList) return receipt?.fault ?? null
    try {
      await this.inTurn(access, device, null, async (link) => {
        if (!receipt?.open && !isSafeList) return
        const { protocol, instrument } = await this.connect(link, access, device)
        if (receipt?.open) await protocol.verify(access.signal, brief)
        if (isSafeList) await requireFit(instrument, access.signal)
      })
      return receipt?.fault ?? null
    } catch (error) {
      access.signal.throwIfAborted()
      return receipt?.fault ?? BenchError.from(toFailure(error))
    }
  }

  /**
   * Gives the lines that a device has sent unasked since its last request, or since this was last called. One that has
   * just been flashed may take until the deadline to say who it is. It may leave the bus until it is `heardOut`.
   */
  listen(access: Access, device: Device, deadlineMs: number): Promise<string[]> {
    return this.inTurn(access, device, bareRequest(device, 'listen', 'read'), async (link) => {
      if (link.firmware === 'leased') link.firmware = 'reflashed'
      link.restarting = true
      const wasOpen = this.isOpen(device)
      const { protocol, instrument } = await this.connect(link, access, device, deadlineMs)
      // A device that speaks unasked may have more to say.
      protocol.distrust()
      // A banner may have been taken for the identity.
      return [...protocol.unasked(), ...(wasOpen ? [] : [instrument.identified?.identity ?? []].flat())]
    })
  }

  heardOut(access: Access, device: Device): void {
    this.links.of(access, device).restarting = false
  }

  /** Gives the same lines, but sends nothing, not even the identity query. It opens no device that an open resets. */
  overhear(access: Access, device: Device): Promise<string[]> {
    return this.inTurn(access, device, bareRequest(device, 'listen', 'read'), async (link) => {
      if (device.profile?.openActuates && !this.isOpen(device)) return []
      return (await this.links.overhear(link, access, device)).unasked()
    })
  }

  /** Whether the device's link is open, though it may not have said who it is. */
  isHeard(access: Access, device: Device): boolean {
    return this.links.of(access, device).session?.ended === null
  }

  /** Gives a sink the device's frames. Those since the last command count if asked for, or if this opened the device. */
  stream(access: Access, device: Device, sink: FrameSink, sinceLastSend: boolean): Promise<Flow> {
    return this.inTurn(access, device, bareRequest(device, 'stream', 'read'), async (link) => {
      const wasOpen = this.isOpen(device)
      const { protocol } = await this.connect(link, access, device)
      if (protocol instanceof Stream) return protocol.flowTo(sink, sinceLastSend || !wasOpen)
      throw new BenchError('input', `${device.name} does not stream.`, 'Poll its readings instead.')
    })
  }

  /**
   * Lets go of a device's whole link for one of the project's own commands, once its units have proved to be the approved
   * ones. One that says nothing is handed over all the same, as a board that waits for its firmware must be.
   */
  async handOver(access: Access, device: Device): Promise<Handover> {
    const { wiring } = this.ports
    const { approval } = access.permit
    const devices = devicesOnLink(wiring, approval, device)
    const request = bareRequest(device, 'lease', 'actuate')
    const refused = (): BenchError | null => this.leaseRefusal(access, [device])
    if (!refused()) await this.ports.beforeDriving(access, request)
    const job = async (link: Link): Promise<Handover> => {
      for (const each of devices) {
        if (!each.profile?.identity || each.profile.openActuates || each.connection.kind === 'external') continue
        await this.links.connect(link, access, each).catch((error: unknown) => {
          if (!(error instanceof BenchError) || (error.code !== 'reply' && error.code !== 'device')) throw error
        })
      }
      await this.links.letGo(link)
      const handover = await wiring.handOver(device, approvedDevice(approval, device.name)?.unit ?? '')
      try {
        await Promise.all(devices.map((each) => this.ports.arm(access, each, request)))
      } catch (error) {
        await handover.release()
        throw error
      }
      link.firmware = alsoOf(device.connection).length ? 'reflashed' : 'leased'
      return handover
    }
    return this.enqueue(access, device, `A lease of ${device.name}`, refused, job)
  }

  /** Sends bytes outside the profile. With none, it only opens the device. */
  async sendRaw(access: Access, device: Device, bytes: Buffer): Promise<void> {
    const request = bareRequest(device, 'terminal', 'raw')
    if (bytes.length) await this.beforeDriving(access, device, request)
    return this.inTurn(access, device, request, async (link) => {
      const connected = await this.connect(link, { ...access, verbatim: true }, device)
      if (bytes.length === 0) return
      await this.prepare(access, device, request, [describeBytes(bytes)])
      for (const each of this.onLink(access, device)) this.links.last(each)?.set.clear()
      await connected.session.writeRaw(device.profile ?? NO_PROFILE, bytes, access.signal)
      // A readback would cut into a line that is still being typed.
      if (connected.session.midLine) return
      if (this.ports.mayBeOn(access, device)) await this.connect(link, access, device)
      await this.exchange(connected, access, device).recheck('raw bytes')
      await this.recheckOthers(link, access, device, 'raw bytes')
    })
  }

  /** Shows all that passes on a device's link, until the function that it gives is called. It opens nothing. */
  monitor(access: Access, device: Device, monitor: Monitor): () => void {
    const { monitors } = this.links.of(access, device)
    monitors.add(monitor)
    return () => monitors.delete(monitor)
  }

  onLink({ permit }: Pick<Access, 'permit'>, device: Device): Device[] {
    return devicesOnLink(this.ports.wiring, permit.approval, device)
  }

  linkOf(access: Pick<Access, 'permit'>, device: Device): string {
    return this.links.of(access, device).key
  }

  extentOf({ permit }: Access): Extent {
    return extentOf(permit, this.ports.log.state.approvals.get(permit.approval.id), this.clock.dateMs())
  }

  leaseRefusal({ permit }: Pick<Access, 'permit'>, devices: Device[]): BenchError | null {
    const { wiring, log } = this.ports
    const links = devices.map((device) => leasedLink(wiring, permit.approval, device))
    return leaseRefusal(permit, links, log.state.approvals.get(permit.approval.id), this.clock.dateMs())
  }

  gatedRefusal({ permit }: Pick<Access, 'permit'>, devices: Device[]): BenchError | null {
    const names = devices.map(({ name }) => name)
    return gatedRefusal(permit, names, this.ports.log.state.approvals.get(permit.approval.id), this.clock.dateMs())
  }

  /** What the gate would say to a command now. Nothing is sent. */
  commandRefusal(access: Access, command: Command): BenchError | null {
    return this.refusalOf(access, command.device, requestOf(command))
  }

  /** Opens a device and has it prove who it is, so that no other program can take its port. */
  async hold(access: Access, device: Device): Promise<void> {
    await this.inTurn(access, device, null, (link) => this.connect(link, access, device))
  }

  /** Whether some request has a device's link at this moment. */
  isBusy(access: Access, device: Device): boolean {
    return this.links.of(access, device).busy
  }

  /** Has the next ending run a device's safe list, though nothing may have been sent to it. */
  suspect(access: Access, device: Device): void {
    if (!Array.isArray(device.safe) || access.permit.approval.classes.every((each) => each === 'read')) return
    // The ending saves it again, and says if that fails.
    this.ports.arm(access, device).catch(() => {})
  }

  close(keep: (link: string) => boolean): Promise<void> {
    return this.links.close(keep)
  }

  private refusalOf({ permit }: Access, device: Device, request: Request | null): BenchError | null {
    const { log, clock } = this.ports
    const { id } = permit.approval
    const [record, nowMs] = [log.state.approvals.get(id), clock.dateMs()]
    // An expiry is recorded when it is first seen, which makes it final.
    if (record && !record.lapsed && lapseOf(record, nowMs)) void log.note({ type: 'expiry', grant: id })
    return request ? sendRefusal(permit, request, record, nowMs) : identifyRefusal(permit, device.name, record, nowMs)
  }

  private async beforeDriving(access: Access, device: Device, request: Request): Promise<void> {
    if (access.permit.purpose === 'safe' || this.refusalOf(access, device, request)) return
    await this.ports.beforeDriving(access, request)
  }

  private async prepare(access: Access, device: Device, request: Request, wire: string[]): Promise<void> {
    const { approval, purpose } = access.permit
    if (purpose !== 'safe') await this.ports.arm(access, device, request)
    const sent = { device: labelOf(device), operation: request.operation, class: request.class, wire }
    await record(this.ports, access, { type: 'send', grant: approval.id, ...sent, purpose: PURPOSES[purpose].logged })
  }

  private connect(link: Link, access: Access, device: Device, deadlineMs?: number): Promise<Connected> {
    const opening = this.isOpen(device) ? null : openRequestOf(device)
    const refused = opening && this.refusalOf(access, device, opening)
    return refused ? Promise.reject(refused) : this.links.connect(link, access, device, deadlineMs)
  }

  private exchange(
    connected: Connected,
    access: Access,
    device: Device,
    prepare = async (): Promise<void> => {},
  ): Exchange {
    const { clock, alarm, mayBeOn } = this.ports
    return new Exchange(connected, access, device, {
      clock,
      alarm,
      prepare,
      mayBeOn: () => mayBeOn(access, device),
      foundOn: () => this.suspect(access, device),
    })
  }

  /** A switch that the channels share brings the others on too, at whatever they are set to. */
  private async requireOthersWithin(link: Link, access: Access, command: Command): Promise<void> {
    for (const other of this.onLink(access, command.device)) {
      if (other === command.device || limitedSettings(access.permit.approval, other).length === 0) continue
      await this.exchange(await this.connect(link, access, other), access, other).requireSettings(command)
    }
  }

  private async recheckOthers(link: Link, access: Access, device: Device, after: string): Promise<void> {
    if (access.permit.purpose === 'safe') return
    const instrument = this.links.last(device)?.instrument
    for (const other of this.onLink(access, device)) {
      if (other === device || !this.ports.mayBeOn(access, other)) continue
      const connected = await this.connect(link, access, other)
      if (connected.instrument === instrument) await this.exchange(connected, access, other).recheck(after)
    }
  }

  /** A null request only asks the unit who it is. */
  private inTurn<T>(
    access: Access,
    device: Device,
    request: Request | null,
    job: (link: Link) => Promise<T>,
  ): Promise<T> {
    const what = `${device.name}.${request?.operation ?? 'identity'}`
    return this.enqueue(access, device, what, () => this.refusalOf(access, device, request), job)
  }

  /** Gives a job the link to itself. What waited while the link was lost is not carried over to its return. */
  private enqueue<T>(
    access: Access,
    device: Device,
    what: string,
    refused: () => BenchError | null,
    job: (link: Link) => Promise<T>,
  ): Promise<T> {
    const link = this.links.of(access, device)
    const openWhenQueued = link.session?.ended || link.closing ? null : link.session
    const check = (): void => {
      access.signal.throwIfAborted()
      const error = refused()
      if (error) throw error
    }
    const turn = link.queue.then(async () => {
      try {
        link.job = { access, check }
        link.busy = true
        check()
        // The gate judged a request made from this profile and this safe list, so they must be the approved ones.
        if (!pinnedSetup(access.permit.approval).devices.includes(device)) {
          throw refusal(`${device.name} is not as it was approved.`)
        }
        const isPlaceless = device.connection.kind === 'labgrid' && !access.permit.approval.setup.place
        if (isPlaceless && !this.wiring.isSimulated(device)) throw noPlace()
        if (openWhenQueued?.ended && access.permit.purpose !== 'safe') {
          throw new BenchError('device', `${device.name} went away before this was sent.`, 'Send it again.')
        }
        const result = await job(link)
        access.replied?.()
        return result
      } catch (error) {
        // The next to come must open the link again, and is then held to the approved identity.
        if (error instanceof OtherUnit) this.ports.swapped(link.key)
        if (error instanceof OtherUnit) await link.session?.end(null)
        const instrument = this.links.last(device)?.instrument
        if (error instanceof BenchError && error.code === 'reply' && instrument) doubt(instrument)
        if (error instanceof BenchError && error.code === 'refused') {
          // Whoever is next in the queue may be a safe list, so this is not awaited.
          void this.ports.log.note({ type: 'refusal', request: what, reason: error.message })
        }
        throw error
      } finally {
        link.busy = false
      }
    })
    // The job's own caller gets its failure.
    link.queue = turn.catch(() => {})
    return abortable(turn, access.signal)
  }
}
