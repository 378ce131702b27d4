import { toFailure } from '../../../shared/errors'
import type { PlaceState } from '../../../shared/model/places'
import { whyKept } from '../../gate/places'
import type { Coordinator, Dial, Place } from '../../instruments/labgrid/coordinator'
import { isServed } from '../../instruments/labgrid/resources'
import type { Log } from '../../ledger/state'
import type { Clock } from '../../system/clock'
import { atMost } from '../../system/time'
import type { Guardian } from '../guardian'
import { labelOfOutput, mayBeAt, type Owner } from '../outputs/output'
import type { Outputs } from '../outputs/outputs'
import { describeLock } from './describe'
import { Locks } from './locks'
import { Sessions } from './sessions'
import { keyOf, type Lock, type LockStore } from './store'

/** A safe list asks the coordinator who has the place, but waits no longer than this for the answer. */
export const URGENT_MS = 1000
/** How long an exporter may take to serve a port, or to say that it has stopped serving one. */
export const EXPORTER_MS = 1500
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

/** A place that stays ours at least until `done`. */
export interface Use {
  place: string
  done(): Promise<void>
}

export interface Hold {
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

/**
 * Why a place may be acquired. A function gives the id of the approval that allows it, or throws. A safe list needs none,
 * and waits for no disk. All else, such as a trip's reading, only takes up a lock that an earlier process left.
 */
type Right = ((place: Place) => string) | 'safe list' | 'if still ours'

/** The life of each labgrid lock: it is acquired, used, perhaps lost, and released once its units are safe. */
export class Holds {
  readonly sessions: Sessions
  readonly locks: Locks
  private readonly holds = new Map<string, Hold>()
  /** How many jobs are talking to a coordinator. */
  private jobs = 0

  constructor(readonly ports: PlacesPorts) {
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
    return this.locks.all.map(describe)
  }

  /**
   * Releases each place whose work is over and whose units are safe, or `only` that one. One that cannot be is tried at
   * the next call.
   */
  settle(only: string | null): Promise<void> {
    return this.job(async () => {
      // With no record to be read, the places that this process knows of are still released.
      await atMost(URGENT_MS, this.locks.refresh(), this.ports.clock)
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

  heldAt(coordinator: string): Hold[] {
    return [...this.holds.values()].filter(({ held, lock }) => held && lock.coordinator === coordinator)
  }

  holdOf(coordinator: string, place: string, user: string = this.user): Hold {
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

  use(hold: Hold): Use {
    let settled: Promise<void> | undefined
    hold.uses += 1
    const done = (): Promise<void> => {
      hold.uses -= 1
      return hold.uses ? Promise.resolve() : this.job(() => this.release(hold.lock))
    }
    return { place: hold.lock.place, done: () => (settled ??= done()) }
  }

  /** A session lives for as long as it has a job, or a place to watch. So does the guardian, but for places that are kept. */
  async job<T>(work: () => Promise<T>): Promise<T> {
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

  /** Says whether the place is now held. */
  acquire(hold: Hold, coordinator: Coordinator, right: Right): Promise<boolean> {
    const { log, clock } = this.ports
    const { lock } = hold
    const approval = typeof right === 'function' ? right : null
    const found = (): Place | undefined => coordinator.places.find(({ name }) => name === lock.place)
    return this.inTurn(hold, async () => {
      if (hold.held) return true
      // A release may have had its turn since the caller looked.
      if (right === 'if still ours' && found()?.holder !== this.user) return false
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

  /** Once a place is known not to be ours, no safe list goes there without the coordinator's word. */
  forgetAddresses(lock: Lock): void {
    if (lock.resources.length === 0) return
    lock.resources = []
    if (!this.isAnothers(lock)) this.save(lock)
  }

  private inTurn<T>(hold: Hold, job: () => Promise<T>): Promise<T> {
    const turn = hold.queue.then(job)
    // The job's own caller gets its failure.
    hold.queue = turn.catch(() => {})
    return turn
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
