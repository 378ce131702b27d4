import { BenchError, toFailure } from '../../../shared/errors'
import type { PlaceChoice, PlaceState } from '../../../shared/model/places'
import type { Permit } from '../../gate/admission'
import { accessTo, whyKept } from '../../gate/places'
import type { LabgridConnection, LanConnection } from '../../instruments/connection'
import type { Coordinator, Dial, Place, Reservation } from '../../instruments/labgrid/coordinator'
import { connectionTo, findConnection, isSerialPort, isServed } from '../../instruments/labgrid/resources'
import type { Connect } from '../../instruments/transports/link'
import type { Log } from '../../ledger/state'
import type { Clock } from '../../system/clock'
import { atMost } from '../../system/time'
import type { Guardian } from '../guardian'
import { labelOfOutput, mayBeAt, type Owner } from '../outputs/output'
import type { Outputs } from '../outputs/outputs'
import { describeLock } from './describe'
import { Locks } from './locks'
import { describeWait, isFree, notFree, placesFor, requireCovered } from './queue'
import { Sessions } from './sessions'
import { keyOf, type Lock, type LockStore } from './store'

/** A safe list asks the coordinator who has the place, but waits no longer than this for the answer. */
const URGENT_MS = 1000
/** How long an exporter may take to serve a port, or to say that it has stopped serving one. */
const EXPORTER_MS = 1500
const CLOSE_MS = 10_000
const CLOSE_POLL_MS = 20

export interface PlacesPorts {
  dial: Dial
  /** Who labgrid knows this workspace as: `host/user`. */
  user: string
  owner: Owner
  store: LockStore
  /** Whether any process has that owner's workspace. */
  isOpen(owner: Owner): Promise<boolean>
  outputs: Outputs
  log: Log
  clock: Clock
  guardian?: Pick<Guardian, 'engage' | 'dismiss'> | null
  changed?(): void
  /** Ends the work at a place that is ours no more. It never fails. */
  lost?(place: string, detail: string): Promise<void>
  /** Closes each link to a place that is about to be released. */
  vacate?(place: string): Promise<void>
}

export interface PlaceRequest {
  choice: PlaceChoice
  /** Null takes any that bench.yaml chooses. */
  name: string | null
  /** Whether it may wait in the queue. */
  waits: boolean
  /** Throws unless the work may begin. It is asked again after a wait. */
  admit(): Permit
  signal: AbortSignal
}

/** A place that stays ours at least until `done`. */
export interface Use {
  place: string
  done(): Promise<void>
}

interface Located {
  address: string
  connect: Connect
}

interface Hold {
  lock: Lock
  /** Whether the session that is open has seen it to be ours. */
  held: boolean
  tags: Place['tags']
  uses: number
  /** Set from its loss until our work there has ended, with the resources that it had. */
  ending: Pick<Lock, 'resources'> | null
  /** Acquiring and releasing take turns. */
  queue: Promise<unknown>
  /** Why its last release failed. */
  failure: string | null
}

/** The labgrid places that this station holds. Each is acquired under an approval, and released once its units are safe. */
export class Places {
  private readonly holds = new Map<string, Hold>()
  private readonly waits = new Set<PlaceState>()
  private readonly sessions: Sessions
  private readonly locks: Locks
  /** How many jobs are talking to a coordinator. */
  private jobs = 0

  constructor(private readonly ports: PlacesPorts) {
    this.locks = new Locks(ports.store)
    this.sessions = new Sessions(ports.dial, ports.user, ports.clock, {
      changed: (address, coordinator) => this.follow(address, coordinator),
      lost: (address, cause) => {
        for (const hold of this.heldAt(address)) this.lose(hold, cause)
      },
    })
  }

  get user(): string {
    return this.ports.user
  }

  get states(): PlaceState[] {
    const describe = (lock: Lock): PlaceState => {
      const { uses = 0, failure = null } = this.holds.get(keyOf(lock)) ?? {}
      return describeLock(lock, {
        inUse: uses > 0,
        isAnothers: this.isAnothers(lock),
        whyKept: this.whyKept(lock),
        failure,
      })
    }
    return [...this.waits, ...this.locks.all.map(describe)]
  }

  refresh(): Promise<void> {
    return this.locks.refresh()
  }

  list(coordinator: string, signal?: AbortSignal): Promise<Place[]> {
    return this.job(async () => (await this.sessions.current(coordinator, signal)).places)
  }

  take(request: PlaceRequest): Promise<Use> {
    const { choice, admit, signal } = request
    const name = request.name ?? choice.place
    return this.job(async () => {
      for (;;) {
        signal.throwIfAborted()
        const coordinator = await this.sessions.current(choice.coordinator, signal)
        const places = placesFor(choice, name, coordinator.places)
        requireCovered(admit(), choice.coordinator, places[0])
        const ready = places.find(({ holder }) => holder === this.user) ?? places.find(isFree)
        if (!ready && !request.waits) throw notFree(places)
        const reservation = ready ? null : await this.wait(coordinator, request, name, places)
        const hold = this.holdOf(choice.coordinator, ready?.name ?? reservation?.place ?? '')
        const use = this.use(hold)
        const approval = (place: Place): string => {
          signal.throwIfAborted()
          const permit = admit()
          requireCovered(permit, choice.coordinator, place)
          return permit.approval.id
        }
        try {
          this.ports.guardian?.engage(this)
          const won = await this.acquire(hold, coordinator, approval).finally(reservation?.cancel)
          signal.throwIfAborted()
          if (won) return use
        } catch (error) {
          await Promise.all([reservation?.cancel(), use.done()])
          throw error
        }
        // Somebody was quicker.
        await use.done()
      }
    })
  }

  /** Keeps a place that has been taken, for some work that begins there. */
  keep(permit: Permit, coordinator: string, place: string): Use {
    const hold = this.holdOf(coordinator, place)
    if (!hold.held) throw new BenchError('device', `The place ${place} was lost before the work began.`, 'Start again.')
    requireCovered(permit, coordinator, { name: place, tags: hold.tags })
    return this.use(hold)
  }

  /** Where a resource is, while its place is held. */
  addressOf(connection: LabgridConnection): LanConnection | null {
    const hold = this.heldAt(connection.coordinator).find(({ lock }) => lock.place === connection.place)
    return hold ? findConnection(connection, hold.lock.resources) : null
  }

  /** `open` gives the way to an address. A safe list whose address has just been withdrawn finds the next one. */
  async locate(
    connection: LabgridConnection,
    isSafeList: boolean,
    open: (address: LanConnection) => Promise<Located>,
  ): Promise<Located> {
    const first = await open(await this.reach(connection, isSafeList))
    const again: Connect = async (events) => (await open(await this.reach(connection, true, true))).connect(events)
    return isSafeList ? { ...first, connect: (events) => first.connect(events).catch(() => again(events)) } : first
  }

  /** Where a resource is, if the gate lets us send to it. `failed` says that the last address did not take a connection. */
  async reach(connection: LabgridConnection, isSafeList: boolean, failed: boolean = false): Promise<LanConnection> {
    if (!connection.place) throw new BenchError('device', 'No labgrid place was acquired for this.', 'Start again.')
    const hold = this.holdOf(connection.coordinator, connection.place)
    if (hold.held && !failed) return connectionTo(connection, hold.lock.resources)
    const { ending } = hold
    // Whatever the coordinator said, the gate would let this through, so it is not waited for.
    if (isSafeList && ending && !isSerialPort(connection, ending.resources))
      return connectionTo(connection, ending.resources)
    const resources = await this.job(async () => {
      // An exporter closes the port of a place that is being taken away, before the coordinator says so.
      const deadlineMs = this.ports.clock.nowMs() + EXPORTER_MS
      const isSerial = isSerialPort(connection, hold.lock.resources)
      while (isSerial && hold.held && this.ports.clock.nowMs() < deadlineMs) await this.sessions.news(EXPORTER_MS)
      return this.regain(hold, isSafeList)
    })
    return connectionTo(connection, resources)
  }

  /**
   * Releases each place whose work is over and whose units are safe, or `only` that one. One that cannot be is tried at
   * the next call.
   */
  settle(only: string | null = null): Promise<void> {
    return this.job(async () => {
      // With no record to be read, the places that this process knows of are still released.
      await atMost(URGENT_MS, this.refresh(), this.ports.clock)
      await Promise.all(this.locks.all.map((lock) => ((only ?? lock.place) === lock.place ? this.release(lock) : null)))
    })
  }

  /** A wait or an acquire that has just been stopped is first seen to its end. */
  async close(): Promise<void> {
    const { clock } = this.ports
    for (const endMs = clock.nowMs() + CLOSE_MS; this.jobs && clock.nowMs() < endMs;)
      await this.sessions.news(CLOSE_POLL_MS)
    for (const hold of this.holds.values()) hold.held = false
    this.sessions.close()
  }

  private heldAt(coordinator: string): Hold[] {
    return [...this.holds.values()].filter(({ held, lock }) => held && lock.coordinator === coordinator)
  }

  private holdOf(coordinator: string, place: string, user: string = this.user): Hold {
    const lock: Lock = { version: 1, coordinator, place, user, owner: this.ports.owner, lost: null, resources: [] }
    const hold = this.holds.get(keyOf(lock)) ?? {
      lock,
      held: false,
      tags: {},
      uses: 0,
      ending: null,
      queue: Promise.resolve(),
      failure: null,
    }
    this.holds.set(keyOf(lock), hold)
    return hold
  }

  private use(hold: Hold): Use {
    let settled: Promise<void> | undefined
    hold.uses += 1
    const done = (): Promise<void> => {
      hold.uses -= 1
      return hold.uses ? Promise.resolve() : this.job(() => this.release(hold.lock))
    }
    return { place: hold.lock.place, done: () => (settled ??= done()) }
  }

  /** A session lives for as long as it has a job, or a place to watch. So does the guardian, but for places that are kept. */
  private async job<T>(work: () => Promise<T>): Promise<T> {
    this.jobs += 1
    try {
      return await work()
    } finally {
      const holds = [...this.holds.values()]
      if (--this.jobs === 0 && !holds.some(({ uses }) => uses)) {
        this.ports.guardian?.dismiss(this)
        if (!holds.some(({ held }) => held)) this.sessions.close()
      }
      this.ports.changed?.()
    }
  }

  private inTurn<T>(hold: Hold, job: () => Promise<T>): Promise<T> {
    const turn = hold.queue.then(job)
    // The job's own caller gets its failure.
    hold.queue = turn.catch(() => {})
    return turn
  }

  private async wait(
    coordinator: Coordinator,
    { choice, signal }: PlaceRequest,
    name: string | null,
    places: Place[],
  ): Promise<Reservation> {
    const wait: PlaceState = { name: name ?? 'a place', state: 'waiting', detail: describeWait(choice, name, places) }
    this.waits.add(wait)
    this.ports.changed?.()
    return coordinator.reserve({ ...choice.tags, ...(name && { name }) }, signal).finally(() => this.waits.delete(wait))
  }

  /** `approval` gives the id of the one that allows it, or throws. It is null for a safe list, which waits for no disk. */
  private acquire(hold: Hold, coordinator: Coordinator, approval: ((place: Place) => string) | null): Promise<boolean> {
    const { log, clock } = this.ports
    const { lock } = hold
    const found = (): Place | undefined => coordinator.places.find(({ name }) => name === lock.place)
    return this.inTurn(hold, async () => {
      if (hold.held) return true
      lock.resources = this.locks.find(lock)?.resources ?? []
      if (approval) await this.locks.write(lock)
      else this.save(lock)
      const before = found()
      if (!before) return false
      const grant = approval?.(before) ?? null
      if (before.holder !== this.user && !(await coordinator.acquire(lock.place))) return false
      const deadlineMs = clock.nowMs() + EXPORTER_MS
      while (!found()?.resources.every(isServed) && clock.nowMs() < deadlineMs) await this.sessions.news(EXPORTER_MS)
      const place = found()
      // A session that has ended would never tell of the place's loss.
      if (place?.holder !== this.user || !this.sessions.isLive(coordinator)) return false
      Object.assign(lock, { resources: place.resources, lost: null })
      Object.assign(hold, { held: true, tags: place.tags, failure: null })
      void log.note({ type: 'place', place: lock.place, coordinator: lock.coordinator, change: 'acquired', grant })
      this.save(lock)
      return true
    })
  }

  private async regain(hold: Hold, isSafeList: boolean): Promise<Lock['resources']> {
    const { clock } = this.ports
    const { coordinator: address, place: name } = hold.lock
    const locks = (): Lock[] => this.locks.all.filter((lock) => lock.coordinator === address && lock.place === name)
    // Another workspace may have acquired it since the records were read. Our own ending waits for no disk.
    const read = hold.ending || hold.held ? null : atMost(URGENT_MS, this.refresh(), clock)
    const lastKnown = (): Lock['resources'] | undefined =>
      isSafeList ? [hold.ending, ...locks()].find((each) => each?.resources.length)?.resources : undefined
    let hasAnswered = false
    const asked = this.sessions.current(address).then((session) => ((hasAnswered = true), session))
    await Promise.all([atMost(URGENT_MS, asked, clock), read])
    // With no address to fall back on, a slow answer is better than none.
    const known = hasAnswered ? undefined : lastKnown()
    if (known) return known
    const coordinator = await asked
    const found = (): Place | undefined => coordinator.places.find((place) => place.name === name)
    const decide = (): 'open' | 'acquire' => {
      const holder = found()?.holder ?? null
      for (const lock of locks()) if (lock.user !== holder) this.forgetAddresses(lock)
      const onStation = locks().some(({ user }) => user === holder)
      const facts = { name, holder, ours: holder === this.user, onStation, atWork: hold.ending !== null }
      const access = accessTo(facts, isSafeList)
      if (access instanceof BenchError) throw access
      return facts.ours ? 'acquire' : access
    }
    if (decide() === 'acquire' && !(await this.acquire(hold, coordinator, null))) {
      // Somebody was quicker, or the session has ended.
      decide()
      if (!isSafeList) throw new BenchError('device', `The place ${name} was lost.`, 'Start again.')
    }
    return found()?.resources ?? []
  }

  /** Once a place is known not to be ours, no safe list goes there without the coordinator's word. */
  private forgetAddresses(lock: Lock): void {
    if (lock.resources.length === 0) return
    lock.resources = []
    if (!this.isAnothers(lock)) this.save(lock)
  }

  /** This process goes by what it remembers, and the next has the record from before the lock was asked for. */
  private save(lock: Lock): void {
    this.locks.write(lock).catch(() => {})
  }

  private async release(lock: Lock): Promise<void> {
    const { outputs, log, clock, isOpen } = this.ports
    const { coordinator: address, place, user } = lock
    const hold = this.holdOf(address, place, user)
    const isWanted = (): boolean => hold.uses > 0 || this.whyKept(lock) !== null
    const release = async (): Promise<void> => {
      if (isWanted() || !this.locks.find(lock) || (this.isAnothers(lock) && (await isOpen(lock.owner)))) return
      // Another workspace may have left something on there. Of its own lock, nothing else would tell.
      const read = this.isAnothers(lock) ? outputs.refresh() : atMost(URGENT_MS, outputs.refresh(), clock)
      const [coordinator] = await Promise.all([this.sessions.current(address), read])
      if (isWanted()) return
      hold.held = false
      const found = coordinator.places.find(({ name }) => name === place)
      if (found?.holder === user) await this.ports.vacate?.(place)
      // An acquire that a kill cut short may not show yet. A release in our name changes nothing of another's.
      if (found) await coordinator.release(place, user)
      if (found?.holder === user) void log.note({ type: 'place', place, coordinator: address, change: 'released' })
      await this.locks.remove(lock)
      hold.failure = hold.lock.lost = null
    }
    if (!isWanted())
      await this.inTurn(hold, release).catch((error: unknown) => (hold.failure = toFailure(error).message))
    // A run must hear of a loss before its verdict, also where the place is kept. A session that fails is such a loss.
    else if (hold.held && hold.uses === 0) await this.sessions.current(address).catch(() => {})
  }

  private isAnothers({ owner }: Lock): boolean {
    return owner.store !== this.ports.owner.store
  }

  private whyKept({ place }: Lock): string | null {
    return whyKept(
      this.ports.outputs.all.flatMap((output) =>
        mayBeAt(output, place) ? { ...output, name: labelOfOutput(output) } : [],
      ),
    )
  }

  private follow(address: string, coordinator: Coordinator): void {
    for (const hold of this.heldAt(address)) {
      const place = coordinator.places.find(({ name }) => name === hold.lock.place)
      if (place?.holder === this.user) hold.lock.resources = place.resources
      else this.lose(hold, place?.holder ? `${place.holder} has taken it.` : 'Somebody else released it.')
    }
    for (const lock of this.locks.all.filter((each) => each.coordinator === address)) {
      if (coordinator.places.find(({ name }) => name === lock.place)?.holder !== lock.user) this.forgetAddresses(lock)
    }
  }

  private lose(hold: Hold, detail: string): void {
    const { place, coordinator, resources } = hold.lock
    const use = this.use(hold)
    const ending = (hold.ending = { resources })
    hold.held = false
    hold.lock.lost = detail
    const ended = this.ports.lost?.(place, `The place ${place} was lost. ${detail}`)
    void this.ports.log.note({ type: 'place', place, coordinator, change: 'lost', detail })
    this.save(hold.lock)
    void Promise.resolve(ended).then(() => {
      if (hold.ending === ending) hold.ending = null
      return use.done()
    })
  }
}
