/** The longest delay that a timer holds; Node fires a longer one at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1

/** Settles as the work does, or rejects with the signal's reason as soon as it aborts. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason)
    if (signal.aborted) abort()
    else signal.addEventListener('abort', abort, { once: true })
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

/** A time that has passed counts as none, since later versions of Node warn of a negative delay. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined
  await abortable(new Promise((resolve) => (timer = setTimeout(resolve, Math.max(0, ms)))), signal).finally(() =>
    clearTimeout(timer),
  )
}

/** Waits for the work, but no longer than `ms`, and whether or not it fails. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined
  await Promise.race([work.catch(() => {}), new Promise((resolve) => (timer = setTimeout(resolve, ms)))])
  clearTimeout(timer)
}

/** Wraps a job so that it never overlaps itself, and all the calls made while it runs share one further pass. */
export function coalesced<T>(job: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve()
  let waiting: Promise<T> | null = null
  return () => {
    if (waiting) return waiting
    const pass = running.then(() => {
      waiting = null
      return job()
    })
    waiting = pass
    running = pass.catch(() => {})
    return pass
  }
}
