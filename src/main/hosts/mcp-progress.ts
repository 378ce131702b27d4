import type { ProgressNotification } from '@modelcontextprotocol/sdk/types.js'

const FIRST_MS = 1000
const LONGEST_MS = 15_000

/** A client gives up on a call that stays silent. So this reports each call's seconds, until the function that it gives is called. */
export function reportProgress(
  tool: string,
  progressToken: string | number | undefined,
  send: (notification: ProgressNotification) => Promise<void>,
): () => void {
  let timer: NodeJS.Timeout | undefined
  const after = (waitMs: number, passedMs: number, token: string | number): void => {
    timer = setTimeout(() => {
      const progress = (passedMs + waitMs) / 1000
      const params = { progressToken: token, progress, message: `${tool} has run for ${progress} s` }
      // A client that has gone is noticed when standard input ends.
      send({ method: 'notifications/progress', params }).catch(() => {})
      after(Math.min(passedMs + waitMs, LONGEST_MS), passedMs + waitMs, token)
    }, waitMs)
  }
  if (progressToken !== undefined) after(FIRST_MS, 0, progressToken)
  return () => clearTimeout(timer)
}
