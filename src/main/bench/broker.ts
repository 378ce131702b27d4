import { BenchError } from '../../shared/errors'
import type { Listing } from '../../shared/model/gate'
import { decideLease } from '../gate/decide'
import { abortable, sleep } from '../system/time'
import { type Authority, Clearance, type ClearancePorts } from './clearance'
import type { PluggedConnection } from '../instruments/connection'
import type { FrameSink } from '../instruments/frames'
import type { Command, Device } from '../instruments/model'
import { pacingOf, UNPACED } from '../instruments/pacing'
import { LineFramer } from '../instruments/protocols/line-framer'
import { type Flow, Stream } from '../instruments/protocols/stream/stream'
import { describeBytes, NO_PROFILE } from '../instruments/raw'
import { type Handover, Reach, type ReachPorts, SIMULATED } from './reach'
import { quote } from '../instruments/reply'
import { type Monitor, Session } from '../instruments/session'
import { requireSettings, settle } from './settings'
import { listAll, nominateNow } from '../instruments/transports'
import * as readiness from '../instruments/transports/readiness'
import { watchUnits } from '../instruments/transports/hot-plug'
import { type Whereabouts, whereIs } from '../instruments/transports/whereabouts'
import { listenRequestOf, nameOf, openRequestOf, requestOf, wireOf } from '../instruments/wire'

export type { Authority, Handover }
export type BrokerPorts = ClearancePorts & ReachPorts

interface Slot {
  session: Session | null
  queue: Promise<unknown>
  /** Whose command has the device now. */
  authority: Authority | null
  /** Whether it has been leased since it was last opened. */
  leased: boolean
  mayBeReflashed: boolean
}

const UNUSED: Slot = { session: null, queue: Promise.resolve(), authority: null, leased: false, mayBeReflashed: false }

/** A device that may still be starting: its identity is asked for until the deadline, and all it says is overheard. */
interface Booting {
  deadline: number
  overhear(bytes: Buffer): void
}

function usable({ session }: Slot, { grant }: Authority): Session | null {
  return session && !session.ended && session.grant === grant.id ? session : null
}

async function identify(session: Session, signal: AbortSignal, deadline: number): Promise<string | null> {
  for (;;) {
    try {
      return await session.protocol.identify(signal)
    } catch (error) {
      if (signal.aborted || session.ended || performance.now() >= deadline) throw error
    }
  }
}

/** The only way to a device: decide, log, send. */
export class Broker {
  private readonly slots = new Map<string, Slot>()
  private readonly monitors = new Map<string, Monitor | null>()
  private readonly clearance: Clearance
  private readonly reach: Reach

  constructor(private readonly ports: BrokerPorts) {
    this.clearance = new Clearance(ports)
    this.reach = new Reach(ports)
  }

  static list(): Promise<Listing> {
    return listAll()
  }

  /** Whether this computer could reach a device. Nothing is opened. */
  static readonly readiness = readiness

  /** Gives the listing now and at each change, until the function that it returns is called. */
  static watch(changed: (listing: Listing) => void): () => void {
    return watchUnits(changed)
  }

  static nominate(connection: PluggedConnection): ReturnType<typeof nominateNow> {
    return nominateNow(connection)
  }

  static whereIs({ name, connection }: Device, unitKey: string): Promise<Whereabouts> {
    return whereIs(name, connection, unitKey)
  }

  isOpen(name: string): boolean {
    return this.slots.get(name)?.session?.ended === null
  }

  identityOf(name: string): string | null {
    return this.slots.get(name)?.session?.identity ?? null
  }

  /**
   * Carries out a command, opening the device if need be. `read` is given the reply, if there is one; when it throws,
   * the next reply is not believed until both sides are in step again.
   */
  execute<T>(authority: Authority, command: Command, read: (reply: string | null) => T): Promise<T> {
    return this.inTurn(authority, command.device, nameOf(command), async (slot) =>
      read(await this.carryOut(slot, authority, command)),
    )
  }

  /** Awaits a line that a device sends unasked. One that has just been flashed may take until the deadline to answer. */
  listen(
    authority: Authority,
    device: Device,
    wanted: (line: string) => boolean,
    deadline: number,
  ): Promise<string | null> {
    return this.inTurn(authority, device, `${device.name}.listen`, async (slot) => {
      this.clearance.permit(authority, listenRequestOf(device))
      const framer = new LineFramer(device.profile?.terminator ?? '\n')
      let heard: string | undefined
      const overhear = (bytes: Buffer): void => void (heard ??= framer.push(bytes).find(wanted))
      slot.mayBeReflashed ||= slot.leased
      const session = usable(slot, authority) ?? (await this.open(slot, authority, device, { deadline, overhear }))
      return heard ?? session.protocol.listen(wanted, deadline, authority.signal)
    })
  }

  /** Gives a sink the device's frames. Those since the last command count if asked for, or if this opened the device. */
  stream(authority: Authority, device: Device, sink: FrameSink, sinceLastSend: boolean): Promise<Flow> {
    return this.inTurn(authority, device, `${device.name}.stream`, async (slot) => {
      this.clearance.permit(authority, listenRequestOf(device))
      const open = usable(slot, authority)
      const { protocol } = open ?? (await this.open(slot, authority, device))
      if (protocol instanceof Stream) return protocol.flowTo(sink, sinceLastSend || !open)
      throw new BenchError('input', `${device.name} does not stream.`, 'Poll its readings instead.')
    })
  }

  /**
   * Lets go of a device for one of the project's own commands, once it has proved to be the approved unit. One that
   * says nothing is handed over all the same, as a board that waits for its firmware must be.
   */
  handOver(authority: Authority, device: Device): Promise<Handover> {
    return this.inTurn(authority, device, `A lease of ${device.name}`, async (slot) => {
      this.clearance.permit(authority, null)
      const refusal = decideLease(authority.grant, device.name)
      if (refusal) throw refusal
      const { profile, connection } = device
      if (profile?.identity && !profile.openActuates && connection.kind !== 'external' && !usable(slot, authority)) {
        await this.open(slot, authority, device).catch((error: unknown) => {
          if (!(error instanceof BenchError) || (error.code !== 'reply' && error.code !== 'device')) throw error
        })
      }
      await slot.session?.end(null)
      const handover = await this.reach.forLease(device, authority.grant)
      await this.clearance.arm(authority, device).catch(async (error: unknown) => {
        await handover.release()
        throw error
      })
      Object.assign(slot, { leased: true, mayBeReflashed: 'also' in connection && Boolean(connection.also?.length) })
      return handover
    })
  }

  /** Sends bytes outside the profile. With none, it only opens the device. */
  sendRaw(authority: Authority, device: Device, bytes: Buffer): Promise<void> {
    const { grant, purpose, signal } = authority
    const request = { device: device.name, operation: 'terminal', class: 'raw' } as const
    return this.inTurn(authority, device, `${device.name}.terminal`, async (slot) => {
      this.clearance.permit(authority, { ...request, value: null, towardsSafe: false })
      const session = usable(slot, authority) ?? (await this.open(slot, authority, device))
      if (bytes.length === 0) return
      await this.clearance.arm(authority, device)
      await this.clearance.record(authority, {
        type: 'send',
        grant: grant.id,
        ...request,
        wire: [describeBytes(bytes)],
        purpose,
      })
      await session.writeRaw(bytes, signal)
    })
  }

  /** Shows all that passes to and from a device, until it is called with null. It opens nothing. */
  monitor(name: string, monitor: Monitor | null): void {
    this.monitors.set(name, monitor)
  }

  async close(name: string): Promise<void> {
    await this.slots.get(name)?.session?.end(null)
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.slots.keys()].map((name) => this.close(name)))
  }

  /** Gives a job the device to itself. What waited while the device was lost is not carried over to its return. */
  private inTurn<T>(authority: Authority, device: Device, what: string, job: (slot: Slot) => Promise<T>): Promise<T> {
    const slot = this.slots.get(device.name) ?? { ...UNUSED }
    this.slots.set(device.name, slot)
    const openWhenQueued = slot.session?.ended ? null : slot.session
    const turn = slot.queue.then(async () => {
      try {
        slot.authority = authority
        if (openWhenQueued?.ended && authority.purpose !== 'safe') {
          throw new BenchError('device', `${device.name} went away before this was sent.`, 'Send it again.')
        }
        return await job(slot)
      } catch (error) {
        if (error instanceof BenchError && error.code === 'reply') slot.session?.protocol.distrust()
        if (error instanceof BenchError && error.code === 'refused') {
          await this.ports.log.note({ type: 'refusal', request: what, reason: error.message })
        }
        throw error
      }
    })
    slot.queue = turn.catch(() => {})
    return abortable(turn, authority.signal)
  }

  private async carryOut(slot: Slot, authority: Authority, command: Command): Promise<string | null> {
    const { device, operation } = command
    const { grant, purpose, signal } = authority
    const request = requestOf(command)
    const { send, query } = wireOf(command)
    this.clearance.permit(authority, request)
    const session = usable(slot, authority) ?? (await this.open(slot, authority, device))

    if (request.class === 'actuate' && !request.towardsSafe && purpose !== 'safe') {
      await requireSettings(session, grant, command, signal)
    }
    if (request.class !== 'read') {
      const wire = command.kind === 'set' || !query ? send : [...send, query]
      await this.clearance.arm(authority, device)
      const sent = { device: device.name, operation: operation.name, class: request.class, wire, purpose }
      await this.clearance.record(authority, { type: 'send', grant: grant.id, ...sent })
      session.settled.delete(operation.name)
    }
    await session.protocol.send(operation, send, signal, purpose !== 'safe')
    // A safe list's settings are read back once all of them have gone out.
    if (command.kind === 'set' && purpose === 'safe') return null
    const reply = query === null ? null : await session.protocol.query(operation, query, signal)
    if (command.kind === 'set') settle(session, grant, command, reply)
    return reply
  }

  /** Opens the approved unit, and lets nothing else through until it has proved who it is. */
  private async open(slot: Slot, authority: Authority, device: Device, booting?: Booting): Promise<Session> {
    const { name } = device
    const profile = device.profile ?? NO_PROFILE
    const { grant, purpose, signal } = authority
    this.clearance.permit(authority, openRequestOf({ device }))
    await slot.session?.end(null)

    const { address, connect, release } = await this.reach.forSession(device, grant)
    const session = new Session(name, profile, grant.id, {
      overhear: booting?.overhear,
      traffic: (direction, bytes) => this.monitors.get(name)?.(direction, bytes),
      permit: () => this.clearance.permit(slot.authority ?? authority, null),
      ended: async (lost) => {
        await Promise.all([release(), this.ports.log.note({ type: 'session-end', device: name, lost })])
      },
    })
    try {
      if (profile.openActuates) await this.clearance.arm(authority, device)
      // Linux raises DTR on every open, which restarts many boards.
      const mayReset = profile.openActuates || device.connection.kind === 'serial'
      await this.clearance.record(authority, { type: 'session', grant: grant.id, device: name, address, mayReset })
      await session.connect(connect, address === SIMULATED ? UNPACED : pacingOf(device.connection), slot.session)
      if (profile.settleMs) await sleep(profile.settleMs, signal)
      session.identity = await identify(session, signal, booting?.deadline ?? 0)
      // New firmware may give a new identity reply.
      const pinned = slot.mayBeReflashed ? undefined : this.ports.log.state.grants.get(grant.id)?.identities.get(name)
      if (pinned !== undefined && pinned !== session.identity) throw anotherUnit(name, pinned, session.identity ?? '')
      if (pinned === undefined && session.identity !== null && purpose !== 'safe') {
        await this.clearance.record(authority, {
          type: 'identity',
          grant: grant.id,
          device: name,
          identity: session.identity,
        })
      }
    } catch (error) {
      await session.end(null)
      throw error
    }
    Object.assign(slot, { leased: false, mayBeReflashed: slot.mayBeReflashed && purpose === 'safe' })
    return (slot.session = session)
  }
}

function anotherUnit(name: string, pinned: string, found: string): BenchError {
  const message = `${name} is another unit: it says ${quote(found)}, and the approved one said ${quote(pinned)}.`
  return new BenchError('refused', message, 'Connect the approved unit, or approve this one.')
}
