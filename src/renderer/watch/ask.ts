import type { Reply } from '../../shared/api'
import type { WatcherResults } from '../../shared/model/remote'

export type Answer<T> =
  | { kind: 'answered'; value: T }
  /** `late`: it may have arrived. `locked`: the secret is not the station's. */
  | { kind: 'unreachable' | 'late' | 'locked' }
  | { kind: 'failed'; message: string }

/** Makes one call, once. The secret stays in the address, so that a bookmark keeps it. */
export async function ask<M extends keyof WatcherResults>(
  method: M,
  withinMs: number,
): Promise<Answer<WatcherResults[M]>> {
  const signal = AbortSignal.timeout(withinMs)
  try {
    const response = await fetch('/call', {
      method: 'POST',
      headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
      body: JSON.stringify({ method }),
      // Under the page's own policy, some browsers send no origin.
      referrerPolicy: 'same-origin',
      signal,
    })
    if (response.status === 403) return { kind: 'locked' }
    const reply = (await response.json()) as Reply
    if (!reply.ok) return { kind: 'failed', message: reply.error.message }
    return { kind: 'answered', value: reply.value as WatcherResults[M] }
  } catch {
    return { kind: signal.aborted ? 'late' : 'unreachable' }
  }
}
