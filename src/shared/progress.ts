// A run under way, as the console, `run` and `status` show it.
import { countIn, type Measurement, numberIn, type Run } from './model/run'

const MAX_LATEST = 6
/** How far back the latest readings are looked for. */
const RECENT = 50

export interface RunProgress {
  /** "Step 2 of 5" */
  step: string
  /** "cycle 12 of 1000", or "vin 9 V, iout 0.5 A (point 7 of 40)". Null outside a sweep or a repeat. */
  point: string | null
  /** The newest reading of each name in this step, oldest first. */
  latest: Measurement[]
  /** Null where nothing is known to take time. Waiting for the operator is not part of it. */
  leftMs: number | null
  pause: NonNullable<Run['pause']> | null
}

export function progressOf(run: Run, nowMs: number): RunProgress | null {
  const { status, current, steps, shutdown, progress, prompt, pause = null } = run
  if (status !== 'running' || current === null) return null
  const { measurements = [] } = (steps[current] ?? shutdown[current - steps.length])?.attempts.at(-1) ?? {}
  const { point = null, number = 1, points = 1, leftMs = 0, at = '' } = progress ?? {}
  const spentMs = prompt || pause === 'paused' ? 0 : Math.max(0, nowMs - Date.parse(at))
  return {
    step:
      current < steps.length
        ? `Step ${numberIn(run, current)} of ${countIn(run)}`
        : `Shutdown step ${current - steps.length + 1} of ${shutdown.length}`,
    point:
      point &&
      (point.split(' ').slice(1).join() === String(number)
        ? `${point} of ${points}`
        : `${point} (point ${number} of ${points})`),
    latest: [...new Map(measurements.slice(-RECENT).map((each) => [each.name, each])).values()].slice(-MAX_LATEST),
    leftMs: leftMs > spentMs ? leftMs - spentMs : null,
    pause,
  }
}

/** As in "about 2 h 5 min left". */
export function describeLeft(ms: number): string {
  const minutes = Math.round(ms / 60_000)
  if (ms < 90_000) return `about ${Math.ceil(ms / 1000)} s left`
  return `about ${minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`} left`
}
