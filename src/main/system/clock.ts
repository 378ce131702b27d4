/** Where the bench gets its time from. Tests give it one that they move themselves. */
export interface Clock {
  /** For deadlines. It never jumps. */
  nowMs(): number
  /** The date, which can be set. */
  dateMs(): number
  /** Calls back once, unless the function that it gives is called first. `idle` lets the process end meanwhile. */
  after(ms: number, callback: () => void, idle?: boolean): () => void
}

export const SYSTEM_CLOCK: Clock = {
  nowMs: () => performance.now(),
  dateMs: () => Date.now(),
  after(ms, callback, idle) {
    // Later versions of Node warn of a negative delay.
    const timer = setTimeout(callback, Math.max(0, ms))
    if (idle) timer.unref()
    return () => clearTimeout(timer)
  },
}

export const timestamp = (clock: Clock): string => new Date(clock.dateMs()).toISOString()
