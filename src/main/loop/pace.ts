import type { LoopRun } from '../../shared/model/loop'

export const PACES = ['running', 'pausing', 'paused', 'limited'] as const satisfies LoopRun['status'][]
export type Pace = (typeof PACES)[number]

/** What the loop's lines of work are doing. Several run at once in `infinite` and `ralphinho`. */
export interface Jobs {
  /** How many run side by side. With none, the loop itself is the one line of work. */
  parallel: number
  /** How many wait for a pause to end. */
  held: number
  /** How many wait out a rate limit. */
  limited: number
}

/** The loop is paused or rate-limited only once all of its work has stopped. */
export function paceOf({ parallel, held, limited }: Jobs, pauseAsked: boolean): Pace {
  const all = Math.max(1, parallel)
  if (pauseAsked) return held + limited >= all ? 'paused' : 'pausing'
  return limited >= all ? 'limited' : 'running'
}
