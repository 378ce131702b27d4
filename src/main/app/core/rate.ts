import { BenchError } from '../../../shared/errors'

const WINDOW_MS = 1000

/** Gives a function to call for each request. It gives the refusal of those beyond so many in one second. */
export function rateLimit(perSecond: number): () => BenchError | null {
  let [startedMs, count] = [-Infinity, 0]
  return () => {
    const nowMs = performance.now()
    if (nowMs - startedMs >= WINDOW_MS) [startedMs, count] = [nowMs, 0]
    if (++count <= perSecond) return null
    return new BenchError(
      'busy',
      `More than ${perSecond} requests came in one second.`,
      'Wait for each reply before the next.',
    )
  }
}
