import { BenchError } from '../../shared/errors'
import { permitProtection } from '../gate/admission'
import { approvedDevice, Refusal } from '../gate/approval'
import { PURPOSES } from '../gate/purposes'
import { isSerialLine, labelOf } from '../instruments/connection'
import { identifyRefusal, identityRefusal } from '../gate/send'
import type { Device } from '../instruments/model'
import { pacingAllowanceMs, pacingOf, UNPACED } from '../instruments/pacing'
import type { Protocol } from '../instruments/protocols/protocol'
import { NO_PROFILE } from '../instruments/raw'
import { framingOf, type Instrument, type Monitor, Session } from '../instruments/session'
import type { LedgerEvent } from '../ledger/events'
import type { Log } from '../ledger/state'
import type { Clock } from '../system/clock'
import { oncePer } from '../system/once-per'
import { abortable, atMost, sleep, withDeadline } from '../system/time'
import type { Access } from './access'
import { select, sendOnClose, sendOnOpen, type Visit } from './open-close'
import { devicesOnLink } from './sharing'
import { SIMULATED, type Wiring } from './wiring'

/** At a normal ending there is time for the record, though still none for a sick disk. */
export const UNHURRIED_WAIT_MS = 500

/** A unit that does not answer its `on_close` holds up the next use of its link for no longer than this. */
const ON_CLOSE_MS = 300

export interface LinkPorts {
  log: Log
  clock: Clock
  wiring: Wiring
  /** Settles when it is on disk that the device may be live. */
  arm(access: Access, device: Device): Promise<void>
  identified(device: Device, identity: string): void
  lost(link: string, cause: string): void
  /** The unit on a link is not the one that it is held to. */
  swapped(link: string): void
}

/** One link, open or not, and the queue of those who want it. */
export interface Link {
  key: string
  session: Session | null
  /** The line settings that the session was opened with, as JSON. */
  settings: string
  queue: Promise<unknown>
  /** The job that has the link now. `check` throws unless its bytes may go out. */
  job: { access: Access; check(): void } | null
  /** Whether that job is still under way. */
  busy: boolean
  /** `leased`: a command has had it since it was last opened. `reflashed`: its identity may have changed by design. */
  firmware: 'same' | 'leased' | 'reflashed'
  /** Whether the device is expected to leave the bus and come back. */
  restarting: boolean
  monitors: Set<Monitor>
  /** The units of this session that are owed their `on_close`, each with the access that it was opened under. */
  owed: Map<Instrument, Pick<Visit, 'access' | 'device'>>
  /** Set while those are waiting in the queue or being sent. */
  closing: Promise<void> | null
}

/** A device on an open link, whose unit has proved who it is. */
export interface Connected {
  session: Session
  protocol: Protocol
  instrument: Instrument
  approval: string
  /** The settings that this connection has set within their limits. */
  set: Map<string, number>
  /** When it was last used, on the clock that never jumps. */
  usedMs: number
}

/** Puts an entry into the ledger, waiting as long as the purpose allows. */
export function record({ log, clock }: LinkPorts, access: Access, event: LedgerEvent): Promise<void> {
  const { permit, signal, unhurried } = access
  if (PURPOSES[permit.purpose].waitsForDisk) return abortable(log.append(event), signal)
  if (unhurried) return abortable(atMost(UNHURRIED_WAIT_MS, log.append(event), clock), signal)
  const noted = log.note(event)
  // Even a short wait would let a stream and its charts go ahead of a safe list.
  return permit.purpose === 'safe' ? Promise.resolve() : noted
}

/** Keeps one session for each link, and lets nothing through to a unit until it has proved who it is. */
export class Links {
  private readonly links = new Map<string, Link>()
  private readonly connections = new WeakMap<Device, Connected>()

  constructor(private readonly ports: LinkPorts) {}

  of({ permit }: Pick<Access, 'permit'>, device: Device): Link {
    const key = this.ports.wiring.linkOf(device, approvedDevice(permit.approval, device.name)?.unit ?? '')
    let link = this.links.get(key)
    if (!link) {
      const queue = Promise.resolve()
      link = {
        key,
        queue,
        session: null,
        settings: '',
        job: null,
        busy: false,
        firmware: 'same',
        restarting: false,
        monitors: new Set(),
        owed: new Map(),
        closing: null,
      }
      this.links.set(key, link)
    }
    return link
  }

  /** The device's last connection, which may have ended since. */
  last(device: Device): Connected | undefined {
    return this.connections.get(device)
  }

  /** Opens the link if need be. A device that is starting is asked for its identity until `deadlineMs`. */
  async connect(link: Link, access: Access, device: Device, deadlineMs: number = 0): Promise<Connected> {
    const { permit, signal } = access
    const profile = device.profile ?? NO_PROFILE
    const urgent = permit.purpose === 'safe'
    const known = this.connections.get(device)
    const isOpen =
      known && !known.session.ended && known.session === link.session && known.approval === permit.approval.id
    if (isOpen && (urgent || this.isPinned(device, known))) {
      if (access.identity) this.requireIdentity(device, access.identity, known.instrument)
      await known.session.address(profile, signal, urgent)
      known.usedMs = this.ports.clock.nowMs()
      // What is typed in a terminal is not interleaved with the profile's commands.
      if (access.verbatim) return known
      if (profile.select.length) await select(this.visit(access, device, known.instrument))
      if (profile.onOpen.length) await sendOnOpen(this.visit(access, device, known.instrument))
      return known
    }

    const settings = settingsOf(device)
    const open = link.session && !link.session.ended && link.settings === settings ? link.session : null
    if (!open && !urgent) this.requireSameSettings(link, access, device)
    const session = open ?? (await this.open(link, access, device, settings))
    try {
      const instrument = await session.address(profile, signal, urgent)
      const { protocol } = instrument
      const visit = this.visit(access, device, instrument)
      // A safe list may have gone ahead with no identity, where a codec would have had to read it.
      if (profile.identity && instrument.identified?.identity === null && !urgent) instrument.identified = null
      instrument.identified ??= { identity: await this.identify(session, visit, deadlineMs) }
      await select(visit)
      await this.pin(link, access, device, instrument)
      if (profile.onClose.length) link.owed.set(instrument, visit)
      await sendOnOpen(visit)
      const connected = {
        session,
        protocol,
        instrument,
        approval: permit.approval.id,
        set: new Map(),
        usedMs: this.ports.clock.nowMs(),
      }
      this.connections.set(device, connected)
      return connected
    } catch (error) {
      if (isOtherUnit(error)) this.ports.swapped(link.key)
      // The other units on a bus keep their link.
      if (!open || !session.hasIdentified) await (urgent || signal.aborted ? session.end(null) : this.letGo(link))
      throw error
    }
  }

  /** Opens the link if need be, and sends nothing. A device that is opened so is about to start, and may leave the bus. */
  async overhear(link: Link, access: Access, device: Device): Promise<Protocol> {
    let { session } = link
    if (!session || session.ended) {
      link.restarting = true
      session = await this.open(link, access, device, settingsOf(device))
    }
    return (await session.address(device.profile ?? NO_PROFILE, access.signal, false)).protocol
  }

  async close(keep: (link: string) => boolean): Promise<void> {
    await Promise.all([...this.links.values()].map((link) => (keep(link.key) ? null : this.closeInTurn(link))))
  }

  /** Sends each unit its `on_close`, and ends the session. It is for whoever has the link. */
  async letGo(link: Link): Promise<void> {
    const { clock, log } = this.ports
    const { session, job } = link
    for (const [instrument, { access: opener, device }] of session?.ended === null ? [...link.owed] : []) {
      const permit = permitProtection(opener.permit.approval, 'close')
      const send = async (signal: AbortSignal): Promise<void> => {
        const access = { permit, signal, real: opener.real }
        const check = (): void => {
          const refusal = identifyRefusal(
            permit,
            device.name,
            log.state.approvals.get(permit.approval.id),
            clock.dateMs(),
          )
          if (refusal) throw refusal
        }
        link.job = { access, check }
        await session?.address(device.profile ?? NO_PROFILE, signal, true)
        await sendOnClose(this.visit(access, device, instrument))
      }
      const paceMs = pacingAllowanceMs(device.connection) + (device.profile?.gapMs ?? 0)
      const deadlineMs = ON_CLOSE_MS + paceMs * (device.profile?.onClose.length ?? 0)
      // The link is closed whatever the unit makes of it, and no state rests on it.
      await withDeadline(deadlineMs, new AbortController().signal, clock, send).catch(() => {})
    }
    link.job = job
    link.owed.clear()
    await session?.end(null)
  }

  private closeInTurn(link: Link): Promise<void> | undefined {
    const { session } = link
    if (link.owed.size === 0 || session?.ended !== null) return session?.end(null)
    if (link.closing) return link.closing
    // Ending the session is what stops a job that will not give the link up.
    const cancel = this.ports.clock.after(ON_CLOSE_MS, () => void session.end(null))
    link.queue = link.closing = link.queue
      .then(() => {
        cancel()
        return this.letGo(link)
      })
      .finally(() => (link.closing = null))
    return link.closing
  }

  /** A link may stay open from one piece of work to the next, which must be held to its board all the same. */
  private isPinned(device: Device, { approval, instrument }: Connected): boolean {
    return (
      !device.underTest ||
      !instrument.identified?.identity ||
      !!this.ports.log.state.approvals.get(approval)?.identities.has(labelOf(device))
    )
  }

  private visit(access: Access, device: Device, instrument: Instrument): Visit {
    return { access, device, instrument, record: (event) => record(this.ports, access, event) }
  }

  /** Opening a link again with other settings would cut off a device that may be on. */
  private requireSameSettings(link: Link, access: Access, device: Device): void {
    const other = devicesOnLink(this.ports.wiring, access.permit.approval, device).find(
      (each) =>
        settingsOf(each) !== settingsOf(device) && Array.isArray(each.safe) && this.last(each)?.session.ended === null,
    )
    if (!other || link.session?.ended) return
    const message = `${device.name} and ${other.name} are on one link, but bench.yaml gives them different settings.`
    throw new BenchError('input', message, 'Give both the same connection.')
  }

  private async open(link: Link, access: Access, device: Device, settings: string): Promise<Session> {
    const { log, clock, wiring } = this.ports
    const { name, connection } = device
    const { approval, purpose } = access.permit
    const profile = device.profile ?? NO_PROFILE
    await (purpose === 'safe' ? link.session?.end(null) : this.letGo(link))
    link.owed.clear()

    const unit = approvedDevice(approval, name)?.unit ?? ''
    const { address, simulated, connect, release } = await wiring.claim(device, unit, purpose === 'safe')
    const pacing = address === SIMULATED ? UNPACED : pacingOf(connection)
    const hooks: ConstructorParameters<typeof Session>[3] = {
      permit: () => link.job?.check(),
      traffic: (direction, bytes) => {
        if (direction === 'sent') link.job?.access.sending?.()
        for (const monitor of link.monitors) monitor(direction, bytes)
      },
      ended: async (lost, closed) => {
        // The ending that follows must find this session over.
        if (lost && !link.restarting) queueMicrotask(() => this.ports.lost(link.key, lost))
        await closed
        await Promise.all([release(), log.note({ type: 'session-end', device: labelOf(device), lost })])
      },
    }
    const session = (link.session = new Session(name, pacing, clock, hooks, link.session))
    link.settings = settings
    try {
      if (simulated && access.real.has(name)) {
        throw new BenchError('device', `A simulator has taken the place of ${name}.`, 'Start again.')
      }
      if (profile.openActuates && purpose !== 'safe') await this.ports.arm(access, device)
      // Linux raises DTR on every open, which restarts many boards.
      const mayReset = profile.openActuates || isSerialLine(connection) || connection.kind === 'labgrid'
      await record(this.ports, access, {
        type: 'session',
        grant: approval.id,
        device: labelOf(device),
        address,
        mayReset,
      })
      await session.connect(connect, profile, address === SIMULATED)
      if (profile.settleMs) await sleep(profile.settleMs, access.signal, clock)
      return session
    } catch (error) {
      await session.end(null)
      throw error
    }
  }

  private async identify(session: Session, visit: Visit, deadlineMs: number): Promise<string | null> {
    const { signal, permit, identity = null } = visit.access
    for (;;) {
      try {
        await select(visit)
        return await visit.instrument.protocol.identify(signal, permit.purpose === 'safe' ? identity : undefined)
      } catch (error) {
        if (signal.aborted || session.ended || this.ports.clock.nowMs() >= deadlineMs) throw error
        // A unit that is starting may have missed it.
        if (visit.instrument.selected === 'yes') visit.instrument.selected = 'no'
      }
    }
  }

  /** The first identity under an approval is the one that the device is held to. New firmware may give a new one. */
  private async pin(link: Link, access: Access, device: Device, instrument: Instrument): Promise<void> {
    const { approval, purpose } = access.permit
    const identity = instrument.identified?.identity ?? null
    const identities = this.ports.log.state.approvals.get(approval.id)?.identities
    const own = identities?.get(labelOf(device))
    // A channel that has not been used yet is held to the unit that its neighbours were.
    const framing = framingOf(device.profile ?? NO_PROFILE)
    const channels = devicesOnLink(this.ports.wiring, approval, device).filter(
      ({ profile }) => profile && framingOf(profile) === framing,
    )
    const inLedger = own ?? channels.map((each) => identities?.get(labelOf(each))).find(Boolean)
    const pinned = link.firmware === 'reflashed' ? null : ((purpose === 'safe' ? access.identity : inLedger) ?? null)
    this.requireIdentity(device, pinned, instrument)
    if (purpose === 'safe') return
    await requireFit(instrument, access.signal)
    if (identity !== null && identity !== own) {
      await record(this.ports, access, { type: 'identity', grant: approval.id, device: labelOf(device), identity })
      this.ports.identified(device, identity)
    }
    link.firmware = 'same'
  }

  private requireIdentity({ name, underTest }: Device, pinned: string | null, { identified }: Instrument): void {
    const refusal = identityRefusal(name, pinned, identified?.identity ?? null, underTest !== undefined)
    if (refusal) throw refusal
  }
}

/** Of the refusals while a unit proves who it is, only the gate's own are about something else. */
const isOtherUnit = (error: unknown): boolean =>
  error instanceof Refusal ? error.kind === 'identity' : error instanceof BenchError && error.code === 'refused'

/** Throws if the profile cannot speak for the instrument. It is asked once for each session. */
export async function requireFit({ protocol, identified }: Instrument, signal: AbortSignal): Promise<void> {
  if (!identified) return
  if (identified.mismatch === undefined) identified.mismatch = (await protocol.mismatch?.(signal)) ?? null
  if (identified.mismatch) throw identified.mismatch
}

/** What two devices must agree on to share a session: all but the keys that name the unit. */
const settingsOf = oncePer(({ connection }: Device): string => {
  const named = { host: null, id: null, serialNumber: null, position: null, path: null, also: null }
  return JSON.stringify(Object.entries({ ...connection, ...named }).sort())
})
