// What an attempt at a step has found so far, and whether it may go on.
import type { Attempt, Measurement, Sweep } from '../../shared/model/run'
import { describeMeasurement, type Subject, toMeasurement } from '../gate/reading'
import { type Expectation, underExpectation } from './expectation'
import type { Summary, Values } from './names'
import type { RunEvent } from './run-state'

export interface Conclusion {
  outcome: NonNullable<Attempt['outcome']>
  reason: string | null
  /** A check failed that the run does not go on after. */
  halts: boolean
}

/** Where in its sweeps and repeats an action runs. */
export interface Place {
  point: Measurement['point']
  /** The point's settings, in words. */
  label: string
  axes: Sweep['axes']
  points: number
  lenient: boolean
  /** Whether a sweep is among the loops. It has its set-up checked once, at its end. */
  swept: boolean
}

export const OUTSIDE_LOOPS: Place = { point: null, label: '', axes: [], points: 1, lenient: false, swept: false }

/** What becomes of a reading. `summary` is that of its samples, where its name stands for them. */
export type Use = Pick<Expectation, 'continueOnFail' | 'computed' | 'requirement' | 'variable'> & {
  summary?: Summary | null
}

export class Findings {
  /** The first checks that fell short. */
  private failure: string | null = null
  private doubt: string | null = null

  constructor(
    private readonly values: Values,
    private readonly emit: (event: RunEvent) => void,
  ) {}

  get reason(): string | null {
    return this.failure ?? this.doubt
  }

  /** Keeps a reading. Gives a conclusion if the step ends at it. */
  take(reading: Measurement, use: Use, { point, label, lenient }: Place): Conclusion | null {
    const judged = underExpectation(reading, use)
    const { value, verdict, marginal } = judged
    const measurement = { ...judged, point: point && (verdict !== 'PASS' || marginal) ? { ...point, label } : point }
    this.emit({ type: 'measurement', measurement })
    // A value that was read under doubt is no ground for a set point or for another verdict.
    const known = verdict === 'INCONCLUSIVE' ? null : value
    const { variable, summary = null } = use
    if (variable?.many) this.values.setMany(variable, known ?? NaN, known === null ? null : summary)
    else if (variable) this.values.set(variable, known ?? NaN, known === null ? null : summary)
    if (verdict === 'PASS') return null
    const reason = describeMeasurement(measurement)
    if (verdict === 'FAIL') this.failure ??= reason
    else this.doubt ??= reason
    return use.continueOnFail || lenient ? null : { outcome: 'ran', reason, halts: true }
  }

  /** Keeps, as a reading with no value, something that stands in the way of a pass. */
  takeDoubt(subject: Pick<Subject, 'name' | 'origin'>, missing: string, atMs: number, place: Place): Conclusion | null {
    const measurement = toMeasurement({ ...subject, unit: '', check: { limit: null, warn: null } }, { missing }, atMs)
    return this.take(measurement, { continueOnFail: false }, place)
  }
}
