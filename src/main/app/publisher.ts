import type { Update, WorkspaceState } from '../../shared/api'

type Topic = keyof WorkspaceState

const MIN_DELAY_MS = 30
/** Sending takes at most about one part in this many of the time, however large a run grows. */
const DUTY = 10

/** Sends the topics that have changed to those who listen, in batches. */
export class Publisher {
  private readonly listeners = new Set<(update: Update) => void>()
  private readonly dirty = new Set<Topic>()
  private timer: NodeJS.Timeout | null = null
  private delayMs = MIN_DELAY_MS

  constructor(private readonly view: <T extends Topic>(topic: T) => WorkspaceState[T]) {}

  subscribe(listener: (update: Update) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  changed(...topics: Topic[]): void {
    if (this.listeners.size === 0) return
    for (const topic of topics) this.dirty.add(topic)
    this.timer ??= setTimeout(() => this.flush(), this.delayMs)
  }

  flush(): void {
    if (this.timer) clearTimeout(this.timer)
    this.timer = null
    const startedMs = performance.now()
    // The run goes last, so that whoever sees it end has the rest already.
    for (const topic of ['project', 'gate', 'bench', 'panel', 'monitor', 'lease', 'loop', 'run'] as const) {
      if (!this.dirty.delete(topic)) continue
      const update = { topic, value: this.view(topic) } as Update
      for (const listener of this.listeners) listener(update)
    }
    this.delayMs = Math.max(MIN_DELAY_MS, (performance.now() - startedMs) * DUTY)
  }
}
