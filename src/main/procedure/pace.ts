// How a run spends time: in full on a bench, and hardly at all in a rehearsal.
import { POLL_MS } from '../bench/measure'
import type { Clock } from '../system/clock'
import { sleep } from '../system/time'
import type { CaptureAction } from './capture-action'

/** The longest that a rehearsal really waits at one action. */
const PATIENCE_MS = 1000
/** A rehearsal takes a capture as it is written if it is no longer than this, and only the first time round a loop. */
const WHOLE_CAPTURE_MS = 2000
const SHORT_CAPTURE = { firstFrames: 50, laterFrames: 2, everyMs: 5 }
/** How often a simulator streams. */
const FRAME_MS = 10

export interface Pace {
  /** Whether waits take their time, and so count towards the time that is left. */
  real: boolean
  wait(action: { ms: number }, signal: AbortSignal): Promise<void>
  /** Begins a `within`. What it gives waits for the next try, or gives false if the time is up. */
  within(withinMs: number, signal: AbortSignal): () => Promise<boolean>
  /** The capture to take in the place of one that is written. */
  capture(action: CaptureAction): Pick<CaptureAction, 'from' | 'forMs' | 'frames'>
}

export function realPace(clock: Clock): Pace {
  return {
    real: true,
    wait: ({ ms }, signal) => sleep(ms, signal, clock),
    within(withinMs, signal) {
      const deadlineMs = clock.nowMs() + withinMs
      return async () => {
        const leftMs = deadlineMs - clock.nowMs()
        if (leftMs > 0) await sleep(Math.min(POLL_MS, leftMs), signal, clock)
        return leftMs > 0
      }
    },
    capture: (action) => action,
  }
}

/** `skip` moves the simulators' clock on. `tripMs` is how long the trips need to take a reading. */
export function rehearsalPace(clock: Clock, skip: (ms: number) => void, tripMs: number): Pace {
  const seen = new WeakSet<object>()
  const isFirst = (action: object): boolean => !seen.has(action) && Boolean(seen.add(action))
  return {
    real: false,
    async wait(action, signal) {
      // The trips get one look at the bench as each wait finds it.
      const satMs = isFirst(action) ? Math.min(action.ms, tripMs, PATIENCE_MS) : 0
      skip(action.ms - satMs)
      if (satMs > 0) await sleep(satMs, signal, clock)
    },
    within(withinMs) {
      let [leftMs, stepMs] = [withinMs, POLL_MS]
      // The steps double, so that even hours take few tries.
      return async () => {
        if (leftMs <= 0) return false
        skip(Math.min(stepMs, leftMs))
        leftMs -= stepMs
        stepMs *= 2
        return true
      }
    },
    capture(action) {
      const { from, forMs, frames } = action
      const first = isFirst(action)
      const periodMs = from.kind === 'poll' ? from.everyMs : FRAME_MS
      if (first && (forMs ?? (frames ?? 0) * periodMs) <= WHOLE_CAPTURE_MS) return action
      return {
        from: from.kind === 'poll' ? { ...from, everyMs: Math.min(periodMs, SHORT_CAPTURE.everyMs) } : from,
        forMs: null,
        frames: Math.min(frames ?? Infinity, first ? SHORT_CAPTURE.firstFrames : SHORT_CAPTURE.laterFrames),
      }
    },
  }
}
