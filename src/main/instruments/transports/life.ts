import { causeOf } from './faults'
import type { LinkEvents } from './link'

/** Often enough that an unplug is known well within a second. */
const WATCHDOG_MS = 200

/** What every link promises: it ends once, by `close` or by loss, and is silent from then on. */
export class Life {
  private closing: Promise<void> | null = null
  private watchdog: NodeJS.Timeout | undefined

  constructor(
    private readonly events: LinkEvents,
    private readonly release: () => Promise<unknown>,
  ) {}

  get over(): boolean {
    return this.closing !== null
  }

  readonly data = (bytes: Buffer): void => {
    if (!this.closing) this.events.data(bytes)
  }

  readonly close = (): Promise<void> => {
    clearInterval(this.watchdog)
    return (this.closing ??= Promise.resolve()
      .then(this.release)
      .then(
        () => {},
        () => {},
      ))
  }

  readonly lose = (error: unknown): void => {
    if (this.closing) return
    void this.close()
    this.events.lost(causeOf(error))
  }

  /** For a failure that both ends the link and fails the call. */
  readonly fail = (error: unknown): never => {
    this.lose(error)
    throw error
  }

  requireOpen(): void {
    if (this.closing) throw new Error('The connection has ended.')
  }

  /** The device is lost as soon as the probe rejects. */
  watch(probe: () => Promise<unknown>): void {
    this.watchdog = setInterval(() => void probe().catch(() => this.lose('it was unplugged')), WATCHDOG_MS)
  }
}
