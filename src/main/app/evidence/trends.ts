import type { Parcel } from '../../../shared/api'
import type { Trend, Trends } from '../../../shared/model/trend'
import { type SignedRun, signedRun } from '../../evidence/artifacts'
import { bandOf, isText, numberOf } from '../../evidence/digest'
import { readDigests, type RunDigest } from '../../evidence/run-digests'
import type { Site } from '../../station/station'
import { inWorker } from '../../system/worker'
import type { Core } from '../core/core'
import { toParcel } from '../core/parcels'

/** A step is known by its words, so that a changed limit or new code continues its trend. */
function addRun(trends: Map<string, Trend>, { run, steps }: RunDigest): void {
  for (const { place, words, requirements, attempts } of steps) {
    for (const [index, { readings }] of attempts.entries()) {
      for (const reading of readings) {
        const { name, unit, swept, judged, verdict, marginal, typed, reported } = reading
        if (isText(reading) || (swept && !judged)) continue
        const key = `${place}\0${reading.key}`
        const points = trends.get(key)?.points ?? []
        points.push({
          run,
          attempt: index + 1,
          value: numberOf(reading),
          limit: bandOf(reading),
          verdict,
          marginal,
          reported: typed,
          byCommand: reported !== null,
        })
        trends.set(key, { key, name, unit, step: words, swept, requirements, points })
      }
    }
  }
}

const { traceTrends } = inWorker({
  async traceTrends(site: Site, runs: SignedRun[]): Promise<Parcel<Trends>> {
    const { digests, omitted } = await readDigests(site, runs)
    const all = new Map<string, Trend>()
    for (const digest of digests) addRun(all, digest)
    const trends = [...all.values()].filter(({ points }) => points.some(({ value }) => value !== null))
    return toParcel({ trends, omitted: omitted.map(({ message }) => message) })
  },
})

/** Each measurement across the runs that are still as they were signed. */
export function readTrends({ site, ledger: { state } }: Core): Promise<Parcel<Trends>> {
  return traceTrends(
    site,
    state.runs.map(({ run }) => signedRun(state, run)),
  )
}
