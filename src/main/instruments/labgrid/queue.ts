import { setTimeout as sleep } from 'node:timers/promises'
import { status } from '@grpc/grpc-js'
import { refusal, type Answer, type Connection } from './connection'
import type { Reservation } from './coordinator'
import { RESERVATION_STATE, reservedSchema, type WirePlace } from './wire'

/** A reservation lapses 60 s after it was last polled. */
const POLL_MS = 10_000
/** After an abort, a busy coordinator holds the caller for no longer than this. The cancel goes on without it. */
const CANCEL_WAIT_MS = 1000
const ACTION = 'keep a reservation'

/** One reservation, kept alive from when it is made until it is cancelled. */
class Ticket {
  private readonly poller = setInterval(() => void this.poll(), POLL_MS).unref()
  private readonly over = new AbortController()
  private readonly made: Promise<void>
  private cancelled: Promise<void> | null = null
  private token = ''
  private lapsed = false

  constructor(
    private readonly connection: Connection,
    tags: Record<string, string>,
  ) {
    this.made = this.make(tags).catch((error: unknown) => this.over.abort(error))
  }

  /** Null if it has to be made again. The coordinator tells of an allocation in the place's own update. */
  async allocation(signal: AbortSignal): Promise<string | null> {
    const { connection } = this
    const look = (): WirePlace | false | undefined => this.token !== '' && connection.inventory.reservedFor(this.token)
    try {
      const place = await connection.until(look, AbortSignal.any([signal, this.over.signal]))
      // labgrid lets any session of the same user take a reserved place.
      return place.holder ? null : place.name
    } catch (error) {
      if (this.lapsed) return null
      throw error
    }
  }

  cancel(): Promise<void> {
    clearInterval(this.poller)
    return (this.cancelled ??= this.made.then(async () => {
      // A reservation that cannot be cancelled lapses by itself.
      if (this.token) await this.connection.call('cancel', { token: this.token }).catch(() => {})
    }))
  }

  private async make(tags: Record<string, string>): Promise<void> {
    const answer = await this.connection.call('reserve', { filters: { main: { tags } } })
    if (answer.code === status.INVALID_ARGUMENT)
      throw refusal(this.connection, 'accept the tags', answer, 'Use tags as "labgrid-client places -v" shows them.')
    this.token = this.read(answer).token
    // The allocation may have been heard before the token was. The echo makes `allocation` look again.
    await this.connection.sync()
  }

  private async poll(): Promise<void> {
    if (!this.token) return
    try {
      const answer = await this.connection.call('poll', { token: this.token })
      if (answer.code === status.FAILED_PRECONDITION)
        throw refusal(this.connection, ACTION, { ...answer, details: 'somebody cancelled it' }, 'Start again.')
      this.lapsed = this.read(answer).state >= RESERVATION_STATE.expired
      if (this.lapsed) this.over.abort()
    } catch (error) {
      clearInterval(this.poller)
      this.over.abort(error)
    }
  }

  private read(answer: Answer): { token: string; state: number } {
    const { data } = reservedSchema.safeParse(answer.reply)
    if (data) return data.reservation
    throw refusal(this.connection, ACTION, { ...answer, details: answer.details || 'its answer was empty' })
  }
}

/** One session's reservations in labgrid's queue. */
export class Queue {
  private readonly tickets = new Set<Ticket>()

  constructor(private readonly connection: Connection) {}

  async reserve(tags: Record<string, string>, signal: AbortSignal): Promise<Reservation> {
    for (;;) {
      signal.throwIfAborted()
      const ticket = new Ticket(this.connection, tags)
      this.tickets.add(ticket)
      const cancel = (): Promise<void> => ticket.cancel().finally(() => this.tickets.delete(ticket))
      try {
        const place = await ticket.allocation(signal)
        if (place !== null) return { place, cancel }
      } catch (error) {
        await Promise.race([cancel(), sleep(CANCEL_WAIT_MS, undefined, { ref: false })])
        throw error
      }
      await cancel()
    }
  }

  async cancelAll(): Promise<void> {
    await Promise.all([...this.tickets].map((ticket) => ticket.cancel()))
  }
}
