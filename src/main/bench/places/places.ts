import { BenchError } from '../../../shared/errors'
import type { PlaceChoice, PlaceState } from '../../../shared/model/places'
import type { Permit } from '../../gate/admission'
import type { LabgridConnection, LanConnection } from '../../instruments/connection'
import type { Coordinator, Place, Reservation } from '../../instruments/labgrid/coordinator'
import { findConnection } from '../../instruments/labgrid/resources'
import type { Connect } from '../../instruments/transports/link'
import { Holds, type PlacesPorts, type Use } from './holds'
import { describeWait, isFree, notFree, placesFor, requireCovered } from './queue'
import { reach } from './reach'

export type { PlacesPorts, Use }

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

interface Located {
  address: string
  connect: Connect
}

/** The labgrid places that this station holds. Each is acquired under an approval, and released once its units are safe. */
export class Places {
  private readonly holds: Holds
  private readonly waits = new Set<PlaceState>()

  constructor(private readonly ports: PlacesPorts) {
    this.holds = new Holds(ports)
  }

  get user(): string {
    return this.ports.user
  }

  get states(): PlaceState[] {
    return [...this.waits, ...this.holds.states]
  }

  refresh(): Promise<void> {
    return this.holds.locks.refresh()
  }

  list(coordinator: string, signal?: AbortSignal): Promise<Place[]> {
    return this.holds.job(async () => (await this.holds.sessions.current(coordinator, signal)).places)
  }

  take(request: PlaceRequest): Promise<Use> {
    const { choice, admit, signal } = request
    const name = request.name ?? choice.place
    return this.holds.job(async () => {
      for (;;) {
        signal.throwIfAborted()
        const coordinator = await this.holds.sessions.current(choice.coordinator, signal)
        const places = placesFor(choice, name, coordinator.places)
        requireCovered(admit(), choice.coordinator, places[0])
        const ready = places.find(({ holder }) => holder === this.user) ?? places.find(isFree)
        if (!ready && !request.waits) throw notFree(places)
        const reservation = ready ? null : await this.wait(coordinator, request, name, places)
        const hold = this.holds.holdOf(choice.coordinator, ready?.name ?? reservation?.place ?? '')
        const use = this.holds.use(hold)
        const approval = (place: Place): string => {
          signal.throwIfAborted()
          const permit = admit()
          requireCovered(permit, choice.coordinator, place)
          return permit.approval.id
        }
        try {
          this.ports.guardian?.engage(this.holds)
          const won = await this.holds.acquire(hold, coordinator, approval).finally(reservation?.cancel)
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
    const hold = this.holds.holdOf(coordinator, place)
    if (!hold.held) throw new BenchError('device', `The place ${place} was lost before the work began.`, 'Start again.')
    requireCovered(permit, coordinator, { name: place, tags: hold.tags })
    return this.holds.use(hold)
  }

  /** Where a resource is, while its place is held. */
  addressOf(connection: LabgridConnection): LanConnection | null {
    const hold = this.holds.heldAt(connection.coordinator).find(({ lock }) => lock.place === connection.place)
    return hold ? findConnection(connection, hold.lock.resources) : null
  }

  /** `open` gives the way to an address. A safe list whose address has just been withdrawn finds the next one. */
  async locate(
    connection: LabgridConnection,
    isSafeList: boolean,
    open: (address: LanConnection) => Promise<Located>,
  ): Promise<Located> {
    const first = await open(await reach(this.holds, connection, isSafeList))
    const again: Connect = async (events) =>
      (await open(await reach(this.holds, connection, true, true))).connect(events)
    return isSafeList ? { ...first, connect: (events) => first.connect(events).catch(() => again(events)) } : first
  }

  /** Where a resource is, for a command that is about to be given it. */
  reach(connection: LabgridConnection): Promise<LanConnection> {
    return reach(this.holds, connection, false)
  }

  settle(only: string | null = null): Promise<void> {
    return this.holds.settle(only)
  }

  close(): Promise<void> {
    return this.holds.close()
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
}
