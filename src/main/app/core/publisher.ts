import type { Update, WorkspaceState } from '../../../shared/api'
import { atMost } from '../../system/time'

type Topic = keyof WorkspaceState

const MIN_DELAY_MS = 30
/** Sending takes at most about one part in this many of the time, however large a run grows. */
const DUTY = 10
/** A sick disk holds the news back for no longer than this. */
const HOLD_MS = 1000

/** Sends the topics that have changed to those who listen, in batches. */
export class Publisher {
  /** Hears of each change at once, and costs no view. */
  onChange: (topics: Topic[]) => void = () => {}
  private readonly listeners = new Set<(update: Update) => void>()
  private readonly dirty = new Set<Topic>()
  private timer: NodeJS.Timeout | null = null
  private delayMs = MIN_DELAY_MS
  private holds = 0
  private overdue = false

  constructor(private readonly view: <T extends Topic>(topic: T) => WorkspaceState[T]) {}

  subscribe(listener: (update: Update) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  changed(...topics: Topic[]): void {
    this.onChange(topics)
    if (this.listeners.size === 0) return
    for (const topic of topics) this.dirty.add(topic)
    this.timer ??= setTimeout(() => this.flush(), this.delayMs)
  }

  /** Holds the run's news back until something is written, so that a kill cannot lose what has been shown. */
  after(written: Promise<unknown>): void {
    this.holds += 1
    void atMost(HOLD_MS, written).then(() => --this.holds === 0 && this.overdue && this.flush())
  }

  flush(): void {
    if (this.timer) clearTimeout(this.timer)
    this.timer = null
    this.overdue = this.holds > 0
    const startedMs = performance.now()
    // The run goes last, so that whoever sees it end has the rest already.
    for (const topic of ['project', 'gate', 'bench', 'panel', 'monitor', 'lease', 'loop', 'places', 'run'] as const) {
      if ((topic === 'run' && this.overdue) || !this.dirty.delete(topic)) continue
      const update = { topic, value: this.view(topic) } as Update
      for (const listener of this.listeners) listener(update)
    }
    this.delayMs = Math.max(MIN_DELAY_MS, (performance.now() - startedMs) * DUTY)
  }
}
