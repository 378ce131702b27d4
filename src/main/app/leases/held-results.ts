import type { GateFault, LeaseResults } from '../../../shared/model/lease'
import { type Attempt, type Ending, isJudged, type Measurement } from '../../../shared/model/run'
import { describeMeasurement } from '../../gate/reading'
import { resultsFault } from '../../gate/reported'
import { addMeasurement, pointOf, Series, seriesSweep } from '../../procedure/series'

const MAX_TOLD = 20

/** What the command of a lease with no run around it has reported. */
export class HeldResults implements Pick<Attempt, 'measurements' | 'sweeps'> {
  readonly measurements: Measurement[] = []
  readonly sweeps = [seriesSweep()]
  readonly view: LeaseResults = { verdict: null, taken: 0, failed: 0, missing: 0, shortfalls: [], latest: [] }
  private readonly series = new Series()

  add(measurement: Measurement): void {
    const { view } = this
    const { verdict } = measurement
    const index = this.series.count(measurement)
    const added = index
      ? { ...measurement, point: { ...pointOf(0, index), label: `reading ${index + 1}` } }
      : measurement
    addMeasurement(this, added)
    view.taken += 1
    view.failed += Number(verdict === 'FAIL')
    view.missing += Number(verdict === 'INCONCLUSIVE')
    view.verdict = view.failed ? 'FAIL' : view.missing ? 'INCONCLUSIVE' : isJudged(added) ? 'PASS' : view.verdict
    if (verdict === 'PASS') view.latest = [...view.latest.slice(1 - MAX_TOLD), describeMeasurement(added)]
    else if (view.shortfalls.length < MAX_TOLD) view.shortfalls.push(describeMeasurement(added))
  }

  /**
   * Nothing passes in a lease that was cut short, or whose bench failed before it was back, as at a trip or the loss of
   * a labgrid place. Such a failure is told even if nothing was reported. A `fault` at the gate is told by itself.
   */
  conclude({ cause, detail }: Ending, fault: GateFault | null, atMs: number): void {
    const isUnearned = this.view.verdict === 'PASS' && cause !== 'completed'
    if (isUnearned || (cause === 'failed' && !fault)) this.add(resultsFault(detail, atMs))
  }
}
