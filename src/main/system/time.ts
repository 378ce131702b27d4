import { type Clock, SYSTEM_CLOCK } from './clock'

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

/** With no signal, nothing cuts it short. */
export function sleep(ms: number, signal: AbortSignal | null, clock: Clock = SYSTEM_CLOCK): Promise<void> {
  let cancel: (() => void) | undefined
  const slept = new Promise<void>((resolve) => (cancel = clock.after(ms, resolve)))
  return signal ? abortable(slept, signal).finally(cancel) : slept
}

/** Waits for the work, but no longer than `ms`, and whether or not it fails. */
export function atMost(ms: number, work: Promise<unknown>, clock: Clock = SYSTEM_CLOCK): Promise<void> {
  return new Promise((resolve) => {
    const cancel = clock.after(ms, resolve)
    const done = (): void => {
      cancel()
      resolve()
    }
    work.then(done, done)
  })
}

/** Runs a job with a signal that aborts with `signal`, and also at a deadline: after so long, or at another signal. */
export async function withDeadline<T>(
  deadline: number | AbortSignal,
  signal: AbortSignal,
  clock: Clock,
  job: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const either = new AbortController()
  const abort = (): void => either.abort(signal.aborted ? signal.reason : 'The time is up.')
  const signals = typeof deadline === 'number' ? [signal] : [signal, deadline]
  const cancel = typeof deadline === 'number' ? clock.after(deadline, abort) : null
  for (const each of signals) each.addEventListener('abort', abort)
  if (signals.some(({ aborted }) => aborted)) abort()
  try {
    return await job(either.signal)
  } finally {
    cancel?.()
    for (const each of signals) each.removeEventListener('abort', abort)
  }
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
