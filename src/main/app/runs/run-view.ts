// The `run` topic is sent whole at each change, so a long run sends a selection of its readings until it has ended.
import type { Attempt, Measurement, Run, StepRun } from '../../../shared/model/run'
import { countOf, quantitiesOf } from '../../../shared/points'

/** A quantity is cut into about this many stretches, each of which keeps its extremes and its first failure. */
const STRETCHES = 60
const WHOLE_UP_TO = 4 * STRETCHES

/** An attempt that has ended does not change, and one under way only grows. */
const known = new WeakMap<
  Attempt,
  Pick<Attempt, 'measurements' | 'thinned'> & { length: number; groups: Map<string, Measurement[]> }
>()

function selectionOf(readings: Measurement[]): Measurement[] {
  if (readings.length <= WHOLE_UP_TO) return readings
  // A power of two keeps the stretches, and so the chart, still as it grows.
  const size = 2 ** Math.ceil(Math.log2(readings.length / STRETCHES))
  const kept = readings.slice(-1)
  for (let from = 0; from < readings.length; from += size) {
    const stretch = readings.slice(from, from + size)
    const numbers = stretch.filter(({ value }) => typeof value === 'number')
    const extreme = (sign: number): Measurement | undefined =>
      numbers.reduce((best, each) => (sign * (Number(each.value) - Number(best?.value)) > 0 ? each : best), numbers[0])
    const first = (wanted: string): Measurement | undefined => stretch.find(({ verdict }) => verdict === wanted)
    const marginal = stretch.find((each) => each.marginal)
    kept.push(
      ...[extreme(1), extreme(-1), first('FAIL'), first('INCONCLUSIVE'), marginal].flatMap((each) => each ?? []),
    )
  }
  return kept
}

function thin(attempt: Attempt): Attempt {
  const { length } = attempt.measurements
  if (length <= WHOLE_UP_TO) return attempt
  let found = known.get(attempt)
  if (found?.length !== length) {
    // Only the new readings are sorted into quantities, unless a command's series may have changed an earlier one.
    const before = attempt.sweeps.some(({ reported }) => reported) ? undefined : found
    const groups = before?.groups ?? new Map<string, Measurement[]>()
    for (const [key, added] of quantitiesOf({ ...attempt, measurements: attempt.measurements.slice(before?.length) }))
      groups.set(key, (groups.get(key) ?? []).concat(added))
    const quantities = [...groups]
    const kept = new Set(quantities.flatMap(([, readings]) => selectionOf(readings)))
    const measurements = attempt.measurements.filter((each) => !each.point || kept.has(each))
    const thinned = Object.fromEntries(quantities.map(([key, readings]) => [key, countOf(readings)]))
    known.set(attempt, (found = { length, groups, measurements, thinned }))
  }
  return { ...attempt, measurements: found.measurements, thinned: found.thinned }
}

export function runView(run: Run | null): Run | null {
  if (!run || run.status === 'ended') return run
  const thinAll = (steps: StepRun[]): StepRun[] => steps.map((step) => ({ ...step, attempts: step.attempts.map(thin) }))
  return { ...run, steps: thinAll(run.steps), shutdown: thinAll(run.shutdown) }
}
