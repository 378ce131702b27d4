import { setMaxListeners } from 'node:events'
import { BenchError, toFailure } from '../../../shared/errors'
import type { GateFault, TrafficDirection } from '../../../shared/model/lease'
import { permitGated } from '../../gate/admission'
import { approvedDevice, refusal } from '../../gate/approval'
import { INTERPRETERS } from '../../instruments/interpreters'
import {
  type Interpreter,
  NotUnderstood,
  type Reply,
  type Understood,
} from '../../instruments/interpreters/interpreter'
import { HOUSEKEEPING, OTHER_QUERY } from '../../instruments/interpreters/value'
import type { Command, Device, Profile, Target } from '../../instruments/model'
import type { Receipt } from '../../instruments/protocols/protocol'
import { pinnedSetup } from '../../instruments/setup'
import type { Trip } from '../../instruments/trips'
import { requestOf } from '../../instruments/wire'
import type { Log } from '../../ledger/state'
import type { Access } from '../access'
import type { Broker } from '../broker'
import { Client } from './client'
import { Pauses } from './pauses'
import { Relay } from './relay'
import { watchedRefusal } from './watched'

/** A command with more messages than this waiting sends faster than its instruments can take them. */
const MAX_WAITING = 10_000
const OTHER_QUERY_MS = 60_000
const SHOWN_CHARS = 300
/** pySerial empties its input as it opens, so a board's banner comes this much later. */
const BANNER_MS = 100

export const isGatable = ({ profile, connection }: Device): boolean =>
  profile !== null && connection.kind !== 'external'

const isReading = ({ kind, device, operation }: Command): boolean =>
  kind === 'measure' && (operation.name !== OTHER_QUERY || operation.query !== device.profile?.identity?.query)

export function requireGatable(device: Device): void {
  if (isGatable(device)) return
  const next = 'Give it a connection and a profile in bench.yaml, or lease it in a command of its own.'
  throw new BenchError('input', `Benchgate cannot speak for ${device.name}, so it cannot be gated.`, next)
}

export interface GatewayPorts {
  broker: Broker
  log: Log
  /** That of the work which the command is part of. */
  access: Access
  traffic(link: Device, direction: TrafficDirection, bytes: Buffer): void
  /** Is awaited before each thing that may change a device. */
  beforeDriving?(device: Device, command?: Command): Promise<void>
  carriedOut?(command: Command, reply: string | null): void
  /** Is awaited when all that the command sent has gone out. */
  finishing?(): Promise<void>
  /** The command must end. It is called once, and nothing more is sent. */
  failed(fault: GateFault): void
}

/** Where a connection's answers go. What it has not asked for may be dropped if it does not read. */
export interface Peer {
  write(bytes: Buffer, asked: boolean): void
}

export interface Connection {
  /** A client is known to be there. On a pty that is never known. */
  opened(): void
  receive(bytes: Buffer): void
  /** Nothing more will come. Settles when what has come has been answered. */
  end(): Promise<unknown>
}

/** The devices of a command that share a link and a protocol. */
export interface GatedLink {
  devices: Device[]
  first: Device
  profile: Profile
}

interface Served extends GatedLink {
  interpreter: Interpreter
  relay: Relay
  peers: Set<Peer>
  /** Those that read a device on the link. */
  trips: Trip[]
  access: Access
}

/**
 * Stands between a gated command and its devices. It takes the command's messages one at a time, in the order in which
 * they came over all links, so that a reading on one instrument never overtakes a setting on another.
 */
export class Gateway {
  fault: GateFault | null = null
  /** Whether the command has had anything from a device but its identity. */
  hasRead = false
  private readonly served: Served[] = []
  private readonly access: Access
  private readonly aborter = new AbortController()
  private readonly receipts = new Map<Receipt, Device>()
  private readonly unwatch: (() => void)[] = []
  private queue: Promise<unknown> = Promise.resolve()
  private waiting = 0
  private readonly pauses: Pauses

  constructor(
    readonly devices: Device[],
    private readonly ports: GatewayPorts,
  ) {
    const { broker, access } = ports
    this.pauses = new Pauses(broker.clock)
    // Each link's requests listen to it.
    setMaxListeners(0, this.aborter.signal)
    const abort = (): void => this.aborter.abort(access.signal.reason)
    if (access.signal.aborted) abort()
    access.signal.addEventListener('abort', abort)
    this.unwatch.push(() => access.signal.removeEventListener('abort', abort))
    this.access = { permit: permitGated(access.permit), real: access.real, signal: this.aborter.signal }
    for (const first of devices) {
      const { profile } = first
      if (!profile || this.served.some((link) => link.devices.includes(first))) continue
      const onLink = broker.onLink(access, first).filter((each) => devices.includes(each))
      this.serve({ first, profile, devices: onLink.filter((each) => each.profile?.protocol === profile.protocol) })
    }
  }

  get links(): GatedLink[] {
    return this.served
  }

  /** One device for each of the bench's links that the command has not been given. */
  get withheld(): Device[] {
    const { broker, access } = this.ports
    return pinnedSetup(access.permit.approval).devices.filter((device) => {
      const onLink = broker.onLink(access, device)
      return onLink[0] === device && !onLink.some((each) => this.devices.includes(each))
    })
  }

  /** The command has opened one of those. */
  refuse(device: Device): void {
    const reason = `The command opened ${device.name}, which it was not given.`
    const next = isGatable(device) ? 'Add it to the devices of the command.' : 'Give it a profile, or lease it.'
    void this.ports.log.note({ type: 'refusal', request: 'A gated command', reason })
    this.fail(device, '', refusal(reason, next))
  }

  /** Takes hold of every link. A device that is silent, as a board with no power yet is, is tried again when it is used. */
  async open(): Promise<void> {
    const { broker, access } = this.ports
    const refused = broker.gatedRefusal(access, this.devices)
    if (refused) throw refused
    const hold = async ({ first, access }: Served): Promise<void> => {
      if (first.profile?.openActuates) await this.ports.beforeDriving?.(first)
      await broker.hold(access, first).catch((error: unknown) => {
        if (!(error instanceof BenchError) || (error.code !== 'reply' && error.code !== 'device')) throw error
      })
    }
    await Promise.all(this.served.map(hold))
  }

  /** `addressed` is the device whose own endpoint it came to, and null for that of a whole link. */
  connect(link: GatedLink, addressed: Device | null, peer: Peer): Connection {
    const { broker, traffic } = this.ports
    const served = link as Served
    const { peers, relay, first } = served
    const interpreter = served.interpreter.forClient?.() ?? served.interpreter
    const client = new Client(interpreter, {
      clock: broker.clock,
      message: (bytes) => {
        if (bytes.length) traffic(first, 'from command', bytes)
        const answered = this.take(
          served,
          () => interpreter.show(bytes),
          () => {
            if (bytes.length) this.requireBytes(first)
            return interpreter.read(bytes, addressed)
          },
        )
        // The fault has been reported, and the command is being ended.
        answered.then((answer) => answer.length > 0 && peer.write(answer, true)).catch(() => {})
      },
      fault: (bytes, reason, next) => {
        // It is reported when its turn has come.
        this.take(
          served,
          () => interpreter.show(bytes),
          () => Promise.reject(refusal(reason, next)),
        ).catch(() => {})
      },
    })
    peers.add(peer)
    return {
      opened: () => {
        const { protocol, openActuates } = served.profile
        // A script that listens to a board which it has just powered sends nothing that would open it.
        if (!broker.isOpen(first) && protocol !== 'scpi') broker.hold(served.access, first).catch(() => {})
        if (openActuates) broker.clock.after(BANNER_MS, () => peers.has(peer) && peer.write(relay.takeBanner(), false))
      },
      receive: (bytes) => client.receive(bytes),
      end: () => {
        if (peers.delete(peer)) client.end()
        return this.queue
      },
    }
  }

  /** Carries out the first of these, once the gate has allowed them all, and gives its reply. `text` stands for it. */
  async perform(text: string, [command, ...also]: Command[]): Promise<string | null> {
    const served = this.served.find(({ devices }) => devices.some((device) => device === command?.device))
    if (!served || !command) throw new Error(`${text} is for no device of this command.`)
    this.ports.traffic(served.first, 'from command', Buffer.from(text))
    const understood: Understood = { commands: [command], also, answer: ([reply]) => Buffer.from(reply?.text ?? '') }
    const answer = await this.take(
      served,
      () => text,
      () => understood,
    )
    return command.kind === 'measure' ? answer.toString() : null
  }

  limitOf({ device, operation }: Target): string | null {
    const limits = approvedDevice(this.access.permit.approval, device.name)?.limits
    return limits?.find((each) => each.operation === operation.name)?.band.text ?? null
  }

  /** Lets what has come go out, and then sees that each link was in step for the replies that the command was given. */
  async finish(): Promise<void> {
    await this.queue
    const [first] = this.devices
    if (first && !this.aborter.signal.aborted)
      await this.ports.finishing?.().catch((error: unknown) => this.fail(first, '', error))
    for (const [receipt, device] of this.receipts) {
      if (this.aborter.signal.aborted) return
      // An ending that cuts this short has a verdict of its own.
      const fault = await this.ports.broker.verify(this.access, device, receipt).catch(() => null)
      if (fault) this.fail(device, '', fault)
    }
  }

  close(): void {
    this.aborter.abort(new BenchError('stopped', 'The gated command has ended.', ''))
    for (const unwatch of this.unwatch.splice(0)) unwatch()
  }

  private serve(link: GatedLink): void {
    const { broker, traffic } = this.ports
    const { first, devices, profile } = link
    const peers = new Set<Peer>()
    // In a rehearsal each channel may have a simulator of its own.
    const distinct = [...new Map(devices.map((each) => [broker.linkOf(this.access, each), each])).values()]
    const relay = new Relay(profile, {
      isBusy: () => distinct.some((each) => broker.isBusy(this.access, each)),
      unasked: (bytes) => {
        this.hasRead ||= peers.size > 0
        for (const peer of peers) peer.write(bytes, false)
      },
    })
    const sending = (): void => {
      relay.sending()
      this.pauses.sending()
    }
    for (const device of distinct) {
      const unwatch = broker.monitor(this.access, device, (direction, bytes) => {
        traffic(first, direction === 'sent' ? 'to device' : 'from device', bytes)
        relay[direction](bytes)
      })
      this.unwatch.push(unwatch)
    }
    const interpreter = INTERPRETERS[profile.protocol](devices, profile)
    const onLink = broker.onLink(this.access, first)
    const trips = pinnedSetup(this.access.permit.approval).trips.filter(({ device }) => onLink.includes(device))
    this.served.push({ ...link, interpreter, relay, peers, trips, access: { ...this.access, sending } })
  }

  /** Gives the answer to a message when its turn has come. Any failure ends the command. */
  private take(link: Served, show: () => string, read: () => Understood | Promise<Understood>): Promise<Buffer> {
    if (this.aborter.signal.aborted) return Promise.reject(this.aborter.signal.reason)
    if (++this.waiting > MAX_WAITING) {
      const message = `Over ${MAX_WAITING} messages are waiting: the command sends faster than the instruments take them.`
      this.fail(link.first, show(), refusal(message, 'Have it wait for a reply now and then.'))
    }
    const cameMs = this.ports.broker.clock.nowMs()
    const answered = this.queue.then(async () => {
      try {
        this.aborter.signal.throwIfAborted()
        return await this.carryOut(link, await this.judged(link, show, read), cameMs)
      } catch (error) {
        this.fail(link.first, show(), error)
        throw error
      } finally {
        this.waiting -= 1
      }
    })
    // The message's own caller gets its failure.
    this.queue = answered.catch(() => {})
    return answered
  }

  /** A message is judged whole, before any of it goes out. */
  private async judged(
    { trips }: Served,
    show: () => string,
    read: () => Understood | Promise<Understood>,
  ): Promise<Understood> {
    const { broker, log } = this.ports
    try {
      const understood = await read()
      for (const command of [...understood.also, ...understood.commands]) {
        const refused =
          broker.commandRefusal(this.access, command) ?? (trips.length > 0 && watchedRefusal(command, trips))
        if (refused) throw refused
      }
      return understood
    } catch (error) {
      const request = `A gated command's ${JSON.stringify(show().slice(0, SHOWN_CHARS))}`
      void log.note({ type: 'refusal', request, reason: toFailure(error).message })
      throw error
    }
  }

  private async carryOut({ relay, access }: Served, { commands, answer }: Understood, cameMs: number): Promise<Buffer> {
    const { broker, beforeDriving, carriedOut } = this.ports
    const replies: Reply[] = []
    for (const command of commands.map((each) => this.patient(each))) {
      if (command.kind === 'measure') await this.pauses.before(cameMs, access.signal)
      if (requestOf(command).class !== 'read') await beforeDriving?.(command.device, command)
      await relay.begin(command)
      const text = await broker
        .execute(access, command, (reply, receipt) => {
          if (receipt) this.receipts.set(receipt, command.device)
          return reply
        })
        .catch((error: unknown) => this.unlessSimulated(command, error))
      replies.push({ text, bytes: relay.end() })
      this.hasRead ||= isReading(command)
      this.requireInStep()
      carriedOut?.(command, text)
    }
    const bytes = answer(replies)
    if (bytes.length === 0 && commands.length > 0) this.pauses.wrote(cameMs)
    return bytes
  }

  /** The profile cannot know how long a query takes that it does not have. The script has a timeout of its own. */
  private patient(command: Command): Command {
    const { device, operation } = command
    if (operation.name !== OTHER_QUERY || !this.access.real.has(device.name)) return command
    return { ...command, operation: { ...operation, timeoutMs: Math.max(operation.timeoutMs, OTHER_QUERY_MS) } }
  }

  /** A simulator knows little beyond its profile's operations. That is no fault of the command's. */
  private unlessSimulated({ device, operation, kind }: Command, error: unknown): null {
    if (this.access.real.has(device.name) || !(error instanceof BenchError) || error.code !== 'reply') throw error
    if (operation.name === HOUSEKEEPING) return null
    if (kind !== 'measure' || !error.message.startsWith('No reply')) throw error
    const next =
      'To rehearse it, make it an operation of the profile, with a "sim" value. Or run it on the real device.'
    throw new BenchError('reply', `The simulator of ${device.name} has no answer to that.`, next)
  }

  private requireBytes({ name, profile }: Device): void {
    if (!profile?.codec || this.access.real.has(name)) return
    const message = `A stand-in cannot answer in the bytes of ${profile.codec.file}.`
    throw new BenchError('input', message, 'Ask for operations by name, or run it on the real device.')
  }

  private requireInStep(): void {
    for (const receipt of this.receipts.keys()) {
      if (receipt.fault) throw receipt.fault
      if (!receipt.open) this.receipts.delete(receipt)
    }
  }

  private fail(device: Device, line: string, error: unknown): void {
    if (this.aborter.signal.aborted) return
    const { code, message: reason, next } = toFailure(error)
    const refused = code === 'refused' || code === 'input'
    const entry = error instanceof NotUnderstood ? error.entry : null
    this.fault = { refused, device: device.name, line: line.slice(0, SHOWN_CHARS), reason, next, entry }
    // Nobody knows what else the command believes that it has done.
    for (const each of this.devices) if (this.ports.broker.isOpen(each)) this.ports.broker.suspect(this.access, each)
    this.aborter.abort(error)
    this.ports.failed(this.fault)
  }
}
