import type { Params, Parcel } from '../../../shared/api'
import type { RunSummary } from '../../../shared/model/run'
import type { Trend, TrendPoint, Trends } from '../../../shared/model/trend'
import { bandOf, type DigestReading, type DigestStep, isText, numberOf } from '../../evidence/digest'
import { select } from '../../evidence/entries'
import { readDigests, type RunDigest } from '../../evidence/run-digests'
import { inWorker } from '../../system/worker'
import { isWithin } from '../../workspace/ids'
import { toParcel } from '../core/parcels'
import { openCatalogue, type Opening } from './catalogue'

interface Taken {
  run: RunSummary
  attempt: number
  step: DigestStep
  reading: DigestReading
}

/** Product variants differ by design, so each has a trend of its own. */
const ownKey = ({ variant }: RunSummary, { key }: DigestReading): string => (variant ? `${key}\0${variant}` : key)

/** Each measurement's readings, oldest first. A step is known by its words, so that a new limit continues its trend. */
function gather(digests: RunDigest[]): Taken[][] {
  const places = new Map<string, Map<string, Taken[]>>()
  for (const { run, steps } of digests) {
    for (const step of steps) {
      const ofStep = places.get(step.place) ?? new Map<string, Taken[]>()
      places.set(step.place, ofStep)
      for (const [index, { readings }] of step.attempts.entries()) {
        for (const reading of readings) {
          if (isText(reading) || (reading.swept && !reading.judged)) continue
          const key = ownKey(run, reading)
          const taken = ofStep.get(key) ?? []
          if (taken.push({ run, attempt: index + 1, step, reading }) === 1) ofStep.set(key, taken)
        }
      }
    }
  }
  const all = [...places.values()].flatMap((ofStep) => [...ofStep.values()])
  return all.filter((taken) => taken.some(({ reading }) => numberOf(reading) !== null))
}

const lastOf = (taken: Taken[]): Taken => taken.at(-1) as Taken
const keyOf = ({ run, step, reading }: Taken): string => `${step.place}\0${ownKey(run, reading)}`

/** Of each step, those that name the requirement. Where none does, those that name no other, if the step bears on it. */
function bearingOn(all: Taken[][], id: string, tests: string[]): Taken[][] {
  const isOwn = ({ reading }: Taken): boolean =>
    reading.named.some((part) => [id, ...tests].some((own) => isWithin(part, own)))
  const naming = new Set(all.map(lastOf).flatMap((last) => (isOwn(last) ? last.step.place : [])))
  return all.filter((taken) => {
    const { step, reading } = lastOf(taken)
    return naming.has(step.place) ? isOwn(lastOf(taken)) : reading.named.length === 0 && step.requirements.includes(id)
  })
}

/** One that fails now comes first, then one that has failed, then one with a limit. */
function weightOf(taken: Taken[]): number {
  const { verdict, limit } = lastOf(taken).reading
  if (verdict === 'FAIL') return 3
  return taken.some(({ reading }) => reading.verdict === 'FAIL') ? 2 : Number(limit !== null)
}

function pointOf({ run, attempt, reading }: Taken): TrendPoint {
  const { verdict, marginal, typed, reported } = reading
  const [value, limit] = [numberOf(reading), bandOf(reading)]
  return { run, attempt, value, limit, verdict, marginal, reported: typed, byCommand: reported !== null }
}

function trendOf(taken: Taken[], withPoints: boolean): Trend {
  const { run, step, reading } = lastOf(taken)
  const { unit, swept } = reading
  const name = run.variant ? `${reading.name} (${run.variant})` : reading.name
  const points = withPoints ? taken.map(pointOf) : []
  return { key: keyOf(lastOf(taken)), name, unit, step: step.words, swept, requirements: step.requirements, points }
}

export const { readTrends } = inWorker({
  /** Each measurement across the runs that are still as they were signed. */
  async readTrends(params: Params<'evidence.trends'>, ...opening: Opening): Promise<Parcel<Trends>> {
    const { site, workspace, runs, entries } = await openCatalogue(...opening)
    const wanted = new Set(select(entries, { filter: params.filter }).map(({ run }) => run))
    const { digests, omitted } = await readDigests(
      site,
      runs.filter(({ summary }) => wanted.has(summary)),
    )
    const id = params.requirement || params.filter?.requirement
    const tests = workspace.reading.requirements.find((each) => each.id === id)?.tests ?? []
    const all = id ? bearingOn(gather(digests), id, tests) : gather(digests)
    const shown =
      all.find((taken) => keyOf(lastOf(taken)) === params.key) ??
      all.map((taken) => ({ taken, weight: weightOf(taken) })).sort((a, b) => b.weight - a.weight)[0]?.taken
    const trends = all.map((taken) => trendOf(taken, params.key === undefined || taken === shown))
    return toParcel({ trends, omitted: omitted.map(({ message }) => message) })
  },
})
