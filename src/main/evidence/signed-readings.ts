import { besideLimit } from '../../shared/beside-limit'
import type { JudgedRequirement } from '../../shared/model/project'
import { isJudged, namedBy, type Run } from '../../shared/model/run'
import { allSteps } from '../procedure/run-state'
import { isWithin } from '../workspace/ids'
import { readingRows } from './run-record'

const MAX_READINGS = 8

/** The judged readings that a requirement rests on, each with its limit. Of a step that was run twice, the later counts. */
export function readingsFor({ id, tests, steps }: JudgedRequirement, runs: Run[]): string[] {
  const attempts = steps.flatMap(
    (key) =>
      runs
        .flatMap(allSteps)
        .findLast((each) => each.step.key === key && each.attempts.length)
        ?.attempts.at(-1) ?? [],
  )
  const texts = attempts.flatMap((attempt) => {
    const judged = attempt.measurements.filter(isJudged)
    const named = judged.filter((each) =>
      namedBy(each).some((part) => [id, ...tests].some((own) => isWithin(part, own))),
    )
    const measurements = named.length ? named : judged.filter(({ requirement }) => !requirement)
    return readingRows({ measurements: measurements.map(besideLimit) }).map(
      ([name, value, limit, verdict]) =>
        `${name} ${value}${limit ? `, limit ${limit}` : ''}${verdict?.includes('marginal') ? ', marginal' : ''}`,
    )
  })
  return texts.length > MAX_READINGS ? [...texts.slice(0, MAX_READINGS), `${texts.length - MAX_READINGS} more`] : texts
}
