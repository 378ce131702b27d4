import { BenchError } from '../../../shared/errors'
import type { Coordinator, Dial } from '../../instruments/labgrid/coordinator'
import type { Clock } from '../../system/clock'
import { abortable } from '../../system/time'

/** A new one each time, since Node warns of a signal that more than ten wait for. */
const never = (): AbortSignal => new AbortController().signal

export interface SessionEvents {
  changed(address: string, coordinator: Coordinator): void
  lost(address: string, cause: string): void
}

/** This process's session with each coordinator. One that is lost is made again when it is next needed. The client has its own deadlines. */
export class Sessions {
  private readonly open = new Map<string, Promise<Coordinator>>()
  private readonly live = new Set<Coordinator>()
  private readonly waiting = new Set<() => void>()
  /** Gives up the sessions that are still being made. Nobody would hear their news. */
  private closing = new AbortController()

  constructor(
    private readonly dial: Dial,
    private readonly user: string,
    private readonly clock: Clock,
    private readonly events: SessionEvents,
  ) {}

  /** The session, once it has heard all that the coordinator knows. */
  async current(address: string, signal: AbortSignal = never()): Promise<Coordinator> {
    const known = this.open.get(address)
    const coordinator = await abortable(known ?? this.connect(address), signal)
    if (known) await coordinator.sync(signal)
    return coordinator
  }

  isLive(coordinator: Coordinator): boolean {
    return this.live.has(coordinator)
  }

  /** Settles at the next news from any coordinator, or after so long. */
  news(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel()
        this.waiting.delete(wake)
        resolve()
      }
      const cancel = this.clock.after(ms, wake)
      this.waiting.add(wake)
    })
  }

  close(): void {
    // One that could not be made has nothing to close, and its caller was told.
    for (const session of this.open.values()) session.then((coordinator) => coordinator.close()).catch(() => {})
    this.open.clear()
    this.live.clear()
    this.closing.abort(new BenchError('stopped', 'The session with the labgrid coordinator was closed.', 'Try again.'))
    this.closing = new AbortController()
  }

  private connect(address: string): Promise<Coordinator> {
    let coordinator: Coordinator | undefined
    const forget = (): boolean => this.open.get(address) === session && this.open.delete(address)
    const events = {
      changed: (): void => {
        if (coordinator) this.events.changed(address, coordinator)
        for (const wake of [...this.waiting]) wake()
      },
      lost: (cause: string): void => {
        if (coordinator) this.live.delete(coordinator)
        if (forget()) this.events.lost(address, cause)
      },
    }
    const session = this.dial(address, this.user, events, this.closing.signal)
    session.then((made) => {
      coordinator = made
      if (this.open.get(address) !== session) return
      this.live.add(made)
      this.events.changed(address, made)
    }, forget)
    this.open.set(address, session)
    return session
  }
}
