// The truth of a lab: labgrid's coordinator, its exporter and the units at each place. It shares no code with the client.
import { BenchError } from '../../src/shared/errors'
import type { TestClock } from './clock'
import type { Command } from './places-command'
import { type Line, Unit } from './world'

export const PLACES = ['b1', 'b2', 'b3']
export const OTHER = 'desk/alex'
export const SLOW_MS = 1200
const QUICK_MS = 2
/** How long a call takes, in which the exporter starts or stops a serial port. */
const CALL_MS = 15
const SILENCE_MS = 10_000
const LAPSE_MS = 60_000

/** A way to a unit. The serial port has a number only while its place is acquired, and another each time. */
export interface Socket {
  place: Place
  unit: Unit
  /** Each that has been there. */
  units: Unit[]
  port: number | null
  /** With a `command`, it is that leased command's own. */
  link: {
    owner: Client
    opened: number
    command?: Command
    data(bytes: Buffer): void
    lost?(cause: string): void
  } | null
}

export interface Place {
  name: string
  tags: Record<string, string>
  holder: string | null
  ticket: Ticket | null
  sockets: { psu: Socket; aux: Socket; oven: Socket }
}

interface Ticket {
  user: string
  tags: Record<string, string>
  allocated(place: Place): void
}

/** A process that talks to the coordinator. */
export interface Client {
  alive: boolean
  user: string
  /** Who it was last told has each place, since when, and when it last heard so. */
  told: Map<string, { holder: string | null; since: Moment; heardMs: number }>
  sessions: Set<Session>
}

/** `order` tells apart what happens within a millisecond. */
interface Moment {
  ms: number
  order: number
}

const gone = () => new BenchError('device', 'The coordinator is lost.', '')

/** One connection to the coordinator. What is sent to it arrives in order. */
class Session {
  places = []
  ended = false
  readonly tickets = new Set<Ticket>()
  private readonly failures = new Set<(error: unknown) => void>()
  private freeAtMs = 0
  private calls = 0

  constructor(
    private readonly lab: Lab,
    readonly client: Client,
    private events,
  ) {}

  /** Tells it how all stands now. */
  tell(then = () => {}) {
    const { clock, latencyMs } = this.lab
    const places = this.lab.snapshot()
    this.freeAtMs = Math.max(this.freeAtMs, clock.nowMs() + latencyMs)
    clock.after(this.freeAtMs - clock.nowMs(), () => {
      if (this.ended || !this.client.alive) return
      this.places = places
      for (const { name, holder } of this.events ? places : []) {
        const last = this.client.told.get(name)
        const heardMs = clock.nowMs()
        this.client.told.set(name, {
          holder,
          heardMs,
          since: last?.holder === holder ? last.since : { ms: heardMs, order: ++this.lab.order },
        })
      }
      then()
      this.events?.changed()
    })
  }

  end() {
    if (this.ended) return
    this.ended = true
    this.lab.sessions.delete(this)
    this.client.sessions.delete(this)
    this.lab.clock.after(LAPSE_MS, () => this.tickets.forEach((ticket) => this.lab.cancel(ticket)))
    if (!this.client.alive) return
    for (const fail of this.failures) fail(gone())
    this.events?.lost(gone().message)
  }

  sync(signal?: AbortSignal) {
    return this.expect<void>((answer) => this.lab.whenAwake(() => this.tell(answer)), signal)
  }

  acquire(place: string) {
    this.lab.onAcquire(this.client, place)
    return this.call(() => this.lab.acquire(this.lab.places[place], this.client.user))
  }

  release(name: string, holder: string) {
    const place = this.lab.places[name]
    this.lab.onRelease(this.client, place, holder)
    return this.call(() => void (place.holder === holder && this.lab.release(place)))
  }

  async reserve(tags: Record<string, string>, signal: AbortSignal) {
    const ticket: Ticket = { user: this.client.user, tags, allocated: null }
    // A reservation that cannot be cancelled lapses.
    const cancel = () => this.call(() => this.lab.cancel(ticket)).catch(() => {})
    this.lab.onReserve(this.client)
    this.tickets.add(ticket)
    try {
      const place = await this.expect<string>((answer) => {
        ticket.allocated = ({ name }) => this.tell(() => answer(name))
        this.call(() => this.lab.reserve(ticket)).catch(() => {})
      }, signal)
      return { place, cancel }
    } catch (error) {
      void cancel()
      throw error
    }
  }

  close() {
    this.events = null
    this.client.sessions.delete(this)
    if (this.calls === 0) this.end()
  }

  private call<T>(act: () => T) {
    this.calls += 1
    const served = this.expect<T>((answer) =>
      this.lab.serve(() => {
        const result = act()
        this.tell(() => answer(result))
      }),
    )
    return served.finally(() => --this.calls === 0 && !this.events && this.end())
  }

  private expect<T>(ask: (answer: (value: T) => void) => void, signal?: AbortSignal) {
    return new Promise<T>((resolve, reject) => {
      if (!this.client.alive) return
      signal?.throwIfAborted()
      if (this.ended) throw gone()
      this.failures.add(reject)
      signal?.addEventListener('abort', () => reject(signal.reason), { once: true })
      ask((value) => (this.failures.delete(reject), resolve(value)))
    })
  }
}

export class Lab {
  serial = 0
  order = 0
  mode: 'up' | 'slow' | 'frozen' | 'dead' = 'up'
  onLine: (line: Line) => void = () => {}
  onAcquire: (client: Client, place: string) => void = () => {}
  onReserve: (client: Client) => void = () => {}
  onRelease: (client: Client, place: Place, holder: string) => void = () => {}
  /** Is told when a place stops being somebody's. */
  onFreed: (place: Place) => void = () => {}
  readonly places: Record<string, Place> = {}
  readonly supplies: Unit[] = []
  readonly sessions = new Set<Session>()
  readonly tickets = new Set<Ticket>()
  /** The coordinator serves one call at a time. */
  private calls: (() => void)[] = []
  private asleep: (() => void)[] = []
  private ports = 1000

  constructor(readonly clock: TestClock) {
    for (const name of PLACES) {
      const place = (this.places[name] = { name, tags: { board: 'dcdc' }, holder: null, ticket: null, sockets: {} })
      for (const resource of ['psu', 'aux', 'oven']) {
        const socket = { place, unit: null, units: [], port: resource === 'aux' ? null : ++this.ports, link: null }
        place.sockets[resource] = socket
        this.plug(socket, resource === 'oven' ? new Unit(`ACME,T1,${name}`, this as never, name) : this.newSupply(name))
      }
    }
  }

  get latencyMs() {
    return this.mode === 'slow' ? SLOW_MS : QUICK_MS
  }

  get isIdle() {
    return this.calls.length === 0
  }

  get sockets(): Socket[] {
    return Object.values(this.places).flatMap(({ sockets }) => Object.values(sockets))
  }

  /** Its label is its place. */
  newSupply(place: string) {
    const unit = new Unit(`ACME,PS2,${place}-${this.supplies.length}`, this as never, place)
    this.supplies.push(unit)
    return unit
  }

  plug(socket: Socket, unit: Unit) {
    if (socket.unit) Object.assign(socket.unit, { hear: null, unsoundAtMs: this.clock.nowMs() })
    socket.unit = unit
    socket.units.push(unit)
    unit.hear = (text) => socket.link?.data(Buffer.from(`${text}\n`))
    this.drop(socket)
  }

  snapshot() {
    return Object.values(this.places).map(({ name, tags, holder, ticket, sockets }) => {
      const resources = Object.entries(sockets).map(([name, { port }]) => {
        const cls = name === 'aux' ? 'NetworkSerialPort' : 'NetworkService'
        return { name, cls, params: { host: 'lab', port }, available: true, acquired: holder !== null }
      })
      return { name, aliases: [], comment: '', tags, holder, reserved: ticket !== null, resources }
    })
  }

  async dial(client: Client, events, signal: AbortSignal) {
    if (this.mode === 'dead' || !client.alive) throw gone()
    const session = new Session(this, client, null)
    this.sessions.add(session)
    if (this.mode === 'frozen') this.endIfSilent(session)
    const synced = session.sync(signal)
    session['events'] = { changed() {}, lost() {} }
    await synced.catch((error) => (session.end(), Promise.reject(error)))
    session['events'] = events
    client.sessions.add(session)
    return session
  }

  acquire(place: Place, user: string) {
    if (place.holder || (place.ticket && place.ticket.user !== user)) return false
    place.holder = user
    place.sockets.aux.port = ++this.ports
    this.changed()
    return true
  }

  release(place: Place) {
    this.closeSerial(place)
    place.holder = null
    this.onFreed(place)
    this.changed()
  }

  /** The exporter closes the serial port before the place changes. */
  kick(place: Place) {
    this.serve(() => {
      if (!place.holder) return
      this.closeSerial(place)
      this.calls.splice(1, 0, () => this.release(place))
    })
  }

  /** The other user takes a place, or waits for it. */
  takeAsOther(place: Place) {
    const take = () => (this.acquire(place, OTHER), this.cancel(ticket))
    const ticket = { user: OTHER, tags: { name: place.name }, allocated: () => this.serve(take) }
    this.serve(() => place.holder === OTHER || this.acquire(place, OTHER) || this.reserve(ticket))
  }

  reserve(ticket: Ticket) {
    this.tickets.add(ticket)
    this.changed()
  }

  cancel(ticket: Ticket) {
    if (!this.tickets.delete(ticket)) return
    for (const place of Object.values(this.places)) if (place.ticket === ticket) place.ticket = null
    this.changed()
  }

  serve(call: () => void) {
    if (this.mode === 'dead') return
    if (this.calls.push(call) === 1) this.serveNext(this.calls)
  }

  whenAwake(job: () => void) {
    if (this.mode === 'frozen') this.asleep.push(job)
    else job()
  }

  setMode(mode: Lab['mode']) {
    if (mode === this.mode || (mode === 'frozen' && this.mode === 'dead')) return
    this.mode = mode
    if (mode === 'frozen') return this.sessions.forEach((session) => this.endIfSilent(session))
    const asleep = this.asleep.splice(0)
    if (mode !== 'dead') return asleep.forEach((job) => job())
    this.calls = []
    this.tickets.clear()
    for (const place of Object.values(this.places)) {
      this.closeSerial(place)
      Object.assign(place, { holder: null, ticket: null })
      this.onFreed(place)
    }
    for (const session of [...this.sessions]) session.end()
  }

  private endIfSilent(session: Session) {
    const cancel = this.clock.after(SILENCE_MS, () => session.end())
    this.asleep.push(() => (this.mode === 'dead' ? undefined : cancel()))
  }

  private serveNext(calls: (() => void)[]) {
    const serve = () => {
      if (calls !== this.calls) return
      calls[0]()
      calls.shift()
      if (calls.length) this.serveNext(calls)
    }
    this.clock.after(CALL_MS, () => this.whenAwake(serve))
  }

  private changed() {
    const places = Object.values(this.places)
    const allocated = []
    for (const ticket of this.tickets) {
      const fits = ({ name, tags }: Place) =>
        Object.entries(ticket.tags).every(([key, value]) => ({ ...tags, name })[key] === value)
      const place = places.find((each) => !each.holder && !each.ticket && fits(each))
      if (!place || places.some((each) => each.ticket === ticket)) continue
      place.ticket = ticket
      allocated.push(place)
    }
    for (const session of this.sessions) session.tell()
    for (const place of allocated) place.ticket.allocated(place)
  }

  private closeSerial({ sockets: { aux } }: Place) {
    if (aux.port !== null) aux.unit.unsoundAtMs = this.clock.nowMs()
    aux.port = null
    this.drop(aux)
  }

  private drop(socket: Socket) {
    const { link } = socket
    socket.link = null
    link?.lost?.('the connection closed')
  }
}
