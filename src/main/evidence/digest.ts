// What trends and lots need of a run: a small part of its run.json.
import type { Band, Limit } from '../../shared/limit'
import {
  type Attempt,
  countIn,
  type Ending,
  isJudged,
  type Measurement,
  namedBy,
  type Run,
  type Verdict,
  type Word,
  wordForAttempt,
} from '../../shared/model/run'
import { marginOf } from '../../shared/model/trend'
import { convert } from '../../shared/quantity'
import { isUsable } from '../capture/summary'
import { allSteps, worst } from '../procedure/run-state'

/** A reading. A sweep's readings of one name are one: the point with the least margin, under the worst verdict. */
export interface DigestReading extends Pick<Measurement, 'name' | 'value' | 'unit' | 'limit' | 'verdict' | 'marginal'> {
  /** Tells it from the attempt's other readings, and is the same in each run of the step. */
  key: string
  judged: boolean
  swept: boolean
  /** How its limit was written, where that is worked out anew in each run. */
  formula: string | null
  /** Why the first that fell short did. */
  reason: string | null
  /** The requirements or TEST ids that it names, if it bears on those alone. */
  named: string[]
  /** Whether the operator typed it. */
  typed: boolean
  /** Set where it is a command's own word. */
  reported: NonNullable<Measurement['reported']> | null
}

export interface DigestAttempt extends Pick<Attempt, 'verdict' | 'outcome' | 'reason'> {
  word: Word
  readings: DigestReading[]
}

export interface DigestStep {
  /** The step's own key, which changes with its text and its limits. */
  key: string
  /** Made of its section and its words, so that it stays through a change of limit or code. */
  place: string
  words: string
  /** Its number in the procedure. Null for a step of the shutdown that followed. */
  number: number | null
  /** Whether it only set the bench up again, for a later step. */
  setUp: boolean
  requirements: string[]
  /** The last one counts. None: not reached. */
  attempts: DigestAttempt[]
}

export interface Digest {
  ending: Ending | null
  rehearsal: boolean
  retryOf: string | null
  /** Whether it set out to do every step of its procedure. It may still have ended early. */
  whole: boolean
  /** Whether its readings count for nothing, as when they may be of another board. */
  unearned: boolean
  /** The procedure's steps, and then the shutdown's. */
  steps: DigestStep[]
}

type Valued = Pick<Measurement, 'value' | 'unit' | 'limit'>

/** Null for text, no reading, or an overload. */
export const numberOf = ({ value }: Pick<Valued, 'value'>): number | null =>
  typeof value === 'number' && isUsable(value) ? value : null

/** A reading's limit, in the reading's own unit. */
export function bandOf({ limit, unit }: Pick<Valued, 'limit' | 'unit'>): Band | null {
  if (limit?.kind !== 'band') return null
  const bound = (value: number | null): number | null =>
    value === null ? null : convert({ value, unit: limit.unit }, unit)
  const [min, max] = [bound(limit.min), bound(limit.max)]
  return min === null && max === null ? null : { ...limit, min, max, unit }
}

export const isText = ({ value, limit }: { value: Measurement['value']; limit: Limit | null }): boolean =>
  typeof value === 'string' || limit?.kind === 'text'

function digestReadings(key: string, group: Measurement[]): DigestReading {
  const margins = group.map((each) => marginOf({ value: numberOf(each), limit: bandOf(each) }) ?? Infinity)
  const least = margins.reduce((found, margin, at) => (margin < (margins[found] as number) ? at : found), 0)
  const shown = group[least] as Measurement
  const verdict: Verdict = worst(group.map((each) => each.verdict))
  const { name, value, unit, limit, point } = shown
  return {
    key,
    name,
    value,
    unit,
    limit,
    verdict,
    marginal: group.some(({ marginal }) => marginal),
    judged: isJudged(shown),
    swept: point !== null,
    formula: shown.limitFormula ?? null,
    reason: group.find((each) => each.verdict === verdict)?.reason ?? null,
    named: namedBy(shown),
    typed: group.some(({ origin }) => origin === 'operator'),
    reported: group.find(({ reported }) => reported)?.reported ?? null,
  }
}

/** A name that is read twice is two readings, unless a sweep repeats it. What a sweep only recorded is left out. */
function digestAttempt(attempt: Attempt): DigestAttempt {
  const groups = new Map<string, Measurement[]>()
  for (const reading of attempt.measurements) {
    const { name, unit, point } = reading
    if (point && !isJudged(reading) && reading.verdict === 'PASS') continue
    let key = `${name}\0${unit}\0${point?.sweep ?? ''}${isText(reading) ? '\0text' : ''}`
    while (!point && groups.has(key)) key += '+'
    const group = groups.get(key) ?? []
    groups.set(key, group)
    group.push(reading)
  }
  const { verdict, outcome, reason } = attempt
  const readings = [...groups].map(([key, group]) => digestReadings(key, group))
  return { verdict, outcome, reason, word: wordForAttempt(attempt), readings }
}

export function digestOf(run: Run): Digest {
  const seen = new Map<string, number>()
  const steps = allSteps(run).map(({ step, number, setUp = false, section, requirements, attempts }, index) => {
    const words = step.prose
      .replace(/```[\s\S]*?(```|$)|[*`]/g, '')
      .replace(/\s+/g, ' ')
      .trim()
    const said = `${section}\0${words}`
    seen.set(said, (seen.get(said) ?? 0) + 1)
    return {
      key: step.key,
      place: `${said}\0${seen.get(said)}`,
      words,
      number: index < run.steps.length ? (number ?? index + 1) : null,
      setUp,
      requirements,
      attempts: attempts.map(digestAttempt),
    }
  })
  const { ending, rehearsal, retryOf } = run
  const whole = run.steps.filter(({ setUp }) => !setUp).length === countIn(run)
  return { ending, rehearsal, retryOf, whole, unearned: run.unearned !== undefined, steps }
}
