/** Something that an exporter offers. `name` is what the place calls it (a match may rename it). */
export interface Resource {
  name: string
  cls: string
  params: Record<string, string | number | boolean | null>
  available: boolean
  acquired: boolean
}

export interface Place {
  name: string
  aliases: string[]
  comment: string
  tags: Record<string, string>
  /** `host/user` */
  holder: string | null
  /** Whether labgrid's queue has set it aside for somebody. */
  reserved: boolean
  resources: Resource[]
}

export interface Reservation {
  place: string
  /** Never fails. Call it once the place is acquired: if not, the place stays reserved after its release. */
  cancel(): Promise<void>
}

export interface CoordinatorEvents {
  changed(): void
  /** At most once, and never after `close`. */
  lost(cause: string): void
}

export interface Coordinator {
  /** As last heard, sorted by name. */
  readonly places: Place[]
  /** Settles when all that the coordinator knew at the call has been heard. */
  sync(signal: AbortSignal): Promise<void>
  /**
   * Waits in labgrid's queue for a place with these tags (`name` is a tag of each place), keeping the reservation
   * alive. An abort cancels it.
   */
  reserve(tags: Record<string, string>, signal: AbortSignal): Promise<Reservation>
  /**
   * False if somebody has it, or it is reserved for another. Any other failure throws. `places` is up to date when it
   * settles. It has its own deadline, and no signal, since a half-made acquire must be seen to its end.
   */
  acquire(place: string): Promise<boolean>
  /** Changes nothing unless `holder` has it. */
  release(place: string, holder: string): Promise<void>
  /** Cancels this session's reservations and lets calls under way finish. It releases no place. */
  close(): void
}

export type Dial = (
  address: string,
  user: string,
  events: CoordinatorEvents,
  signal: AbortSignal,
) => Promise<Coordinator>
