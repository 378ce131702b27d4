// A failure can be made to go away by changing the test. A later candidate's PASS does not show which was done.
import { within } from '../../shared/limit'
import type { RunSummary } from '../../shared/model/run'
import { bandOf, type DigestReading, numberOf } from './digest'
import type { RunDigest } from './run-digests'

const judgedIn = ({ steps }: RunDigest): DigestReading[] =>
  steps.flatMap(({ attempts }) => attempts.flatMap(({ readings }) => readings.filter(({ judged }) => judged)))

/** Whether a reading's limit is another than the one that a value failed, and lets that value through. */
function wouldPass(failed: DigestReading, now: DigestReading): boolean {
  if (failed.formula ? failed.formula === now.formula : failed.limit?.text === now.limit?.text) return false
  const [value, band] = [numberOf(failed), now.unit === failed.unit ? bandOf(now) : null]
  return value !== null && band ? within(band, value) : now.limit?.text === String(failed.value)
}

/**
 * The readings that failed on `earlier` candidates, and that the `passing` runs have not held to the same limit. One that
 * is no longer taken counts only if its removal may be `unseen` by the operator, as does a test whose file is among
 * those that were `edited` unseen.
 */
export function failuresLetOff(
  earlier: RunDigest[],
  passing: RunDigest[],
  unseen: (run: RunSummary) => boolean,
  edited: string[],
): string[] {
  const told = new Map<string, string>()
  for (const failure of earlier) {
    const { run } = failure
    const now = passing.filter((each) => each.run.variant === run.variant).flatMap(judgedIn)
    for (const failed of now.length ? judgedIn(failure) : []) {
      if (failed.verdict !== 'FAIL' || !failed.limit) continue
      const { name, value, unit, limit, reported } = failed
      const same = now.filter((each) => each.name === name)
      const looser = same.every((each) => wouldPass(failed, each)) ? same[0] : undefined
      const read = reported === 'test' ? '' : ` at ${`${value} ${unit}`.trim()}, against ${limit.text},`
      const was = `${name} failed${read} in ${run.evidence.join(', ')}.`
      if (looser) told.set(name, `${was} Its limit is now ${looser.limit?.text}, which that reading would pass.`)
      else if (same.length === 0 && unseen(run)) told.set(name, `${was} The runs that pass do not judge it.`)
      else if (unseen(run) && edited.some((file) => name.startsWith(`${file}::`)))
        told.set(name, `${was} Its own file has changed since the approval.`)
    }
  }
  return [...told.values()]
}
