// A code check that failed before the work may need several units. They gather on a branch, and reach the user's together.
import { BenchError } from '../../../../shared/errors'
import type { ActiveLoop } from '../../active-loop'
import { failing } from '../../code-checks'
import { keepWork } from '../../kept-work'
import { commitRecords, isRecordPath } from '../../own-files'

const BRANCH = 'benchgate/units/landed'
const REF = `refs/heads/${BRANCH}`

export const heldAt = ({ repo }: ActiveLoop): Promise<string | null> =>
  repo.ask(['rev-parse', '--verify', '--quiet', REF])

/** The commit that the next unit goes on top of. */
export const tipOf = async (loop: ActiveLoop): Promise<string> =>
  (await heldAt(loop)) ?? (await loop.repo.head()) ?? 'HEAD'

export async function hold({ repo }: ActiveLoop, commit: string): Promise<void> {
  await repo.run(['update-ref', REF, commit])
}

export async function describeHeld(loop: ActiveLoop): Promise<string | null> {
  return (
    (await heldAt(loop)) &&
    `A code check still failed as units landed, so they wait for the rest on the branch ${BRANCH}.`
  )
}

/** Brings the held units into the folder, and commits them if the code checks pass. False when none is held. */
export async function release(loop: ActiveLoop): Promise<boolean> {
  const { repo, signal } = loop
  if (!(await heldAt(loop))) return false
  const subjects = await repo.run(['log', '--no-show-signature', '--reverse', '--format=- %s', `HEAD..${REF}`, '--'])
  await commitRecords(loop, "Keep the loop's records")
  const merge = await repo.attempt([...(await repo.committer()), 'merge', '--quiet', '--squash', '--ff', REF])
  if (merge.code !== 0) {
    await repo.attempt(['reset', '--quiet', '--merge'])
    const message = `The units on ${BRANCH} could not be merged: ${(merge.stderr || merge.stdout).trim()}`
    throw new BenchError('input', message, 'Merge that branch by hand, and delete it.')
  }
  const passes = failing(await loop.runCodeChecks(null)).length === 0
  const work = (await repo.dirty()).filter((path) => !isRecordPath(path))
  if (!passes || (await repo.commit(`Land the work units\n\n${subjects}`, work, { signal }))) await keepWork(loop, work)
  await repo.run(['update-ref', '-d', REF])
  return true
}
