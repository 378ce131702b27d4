import { toFailure } from '../../../shared/errors'
import type { Band } from '../../../shared/limit'
import type { Attempt, Measurement, Run, RunSummary } from '../../../shared/model/run'
import { marginOf, type Trend, type TrendPoint, type Trends } from '../../../shared/model/trend'
import { convert } from '../../../shared/quantity'
import { isUsable } from '../../capture/summary'
import { readRun } from '../../evidence/artifacts'
import { allSteps, worst } from '../../procedure/run-state'
import type { Core } from '../core/core'

const MAX_RUNS = 500

function bandOf({ limit, unit }: Measurement): Band | null {
  if (limit?.kind !== 'band') return null
  const bound = (value: number | null): number | null =>
    value === null ? null : convert({ value, unit: limit.unit }, unit)
  const [min, max] = [bound(limit.min), bound(limit.max)]
  return min === null && max === null ? null : { ...limit, min, max, unit }
}

function pointOf(readings: Measurement[], run: RunSummary, attempt: number): TrendPoint {
  const taken = readings.map((reading) => ({
    value: typeof reading.value === 'number' && isUsable(reading.value) ? reading.value : null,
    limit: bandOf(reading),
  }))
  return {
    ...taken.reduce((least, each) => ((marginOf(each) ?? Infinity) < (marginOf(least) ?? Infinity) ? each : least)),
    run,
    attempt,
    verdict: worst(readings.map(({ verdict }) => verdict)),
    marginal: readings.some(({ marginal }) => marginal),
    reported: readings.some(({ origin }) => origin === 'operator'),
  }
}

/** An attempt's numeric readings by name. A name that is read twice is two measurements, unless a sweep repeats it. */
function groupsOf({ measurements }: Attempt): Map<string, Measurement[]> {
  const groups = new Map<string, Measurement[]>()
  for (const reading of measurements) {
    const { name, unit, point, value, limit } = reading
    if (typeof value === 'string' || limit?.kind === 'text' || (point && !limit)) continue
    let key = `${name}\0${unit}\0${point?.sweep ?? ''}`
    while (!point && groups.has(key)) key += '+'
    const group = groups.get(key) ?? []
    groups.set(key, group)
    group.push(reading)
  }
  return groups
}

/** A step is known by its words, so that a changed limit or new code continues its trend. */
function addRun(trends: Map<string, Trend>, run: Run, summary: RunSummary): void {
  const seen = new Map<string, number>()
  for (const { step, section, requirements, attempts } of allSteps(run)) {
    const words = step.prose
      .replace(/```[\s\S]*?(```|$)|[*`]/g, '')
      .replace(/\s+/g, ' ')
      .trim()
    const place = `${section}\0${words}`
    seen.set(place, (seen.get(place) ?? 0) + 1)
    for (const [index, attempt] of attempts.entries()) {
      for (const [measured, readings] of groupsOf(attempt)) {
        const { name, unit, point } = readings[0] as Measurement
        const key = `${place}\0${seen.get(place)}\0${measured}`
        const points = trends.get(key)?.points ?? []
        points.push(pointOf(readings, summary, index + 1))
        trends.set(key, { key, name, unit, step: words, swept: point !== null, requirements, points })
      }
    }
  }
}

/** Each measurement across the runs that are still as they were signed. */
export async function readTrends({ site, ledger }: Core): Promise<Trends> {
  const trends = new Map<string, Trend>()
  const { runs } = ledger.state
  const omitted = runs.length > MAX_RUNS ? [`Only the newest ${MAX_RUNS} of ${runs.length} runs are read.`] : []
  for (const { run } of runs.slice(-MAX_RUNS)) {
    try {
      addRun(trends, await readRun(site.root, ledger.state, run.id), run)
    } catch (error) {
      omitted.push(toFailure(error).message)
    }
  }
  return { trends: [...trends.values()].filter(({ points }) => points.some(({ value }) => value !== null)), omitted }
}
