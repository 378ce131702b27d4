// What should make an operator look twice before a sign-off, though each requirement has its PASS.
import type { JudgedRequirement } from '../../../shared/model/project'
import type { Run } from '../../../shared/model/run'
import { describeTripsFired } from '../../../shared/model/bench'
import { failuresLetOff } from '../../evidence/let-off'
import { criterionHash } from '../../evidence/requirements'
import { readDigests } from '../../evidence/run-digests'
import { unbackedIn } from '../../evidence/run-record'
import type { RunResult } from '../../gate/results'
import { inWorker } from '../../system/worker'
import type { Core } from '../core/core'
import { openCatalogue, type Opening, openingOf } from '../evidence/catalogue'
import { editedUnseen } from './unreviewed'

const MAX_TOLD = 10

const { readLetOff } = inWorker({
  async readLetOff(
    ids: Record<'failed' | 'unseen' | 'cited', string[]>,
    edited: string[],
    ...opening: Opening
  ): Promise<string[]> {
    const { site, runs } = await openCatalogue(...opening)
    const digestsOf = async (wanted: Set<string>): ReturnType<typeof readDigests> =>
      readDigests(
        site,
        runs.filter(({ summary }) => wanted.has(summary.id)),
      )
    const [failed, cited] = [await digestsOf(new Set(ids.failed)), await digestsOf(new Set(ids.cited))]
    return failuresLetOff(failed.digests, cited.digests, ({ id }) => ids.unseen.includes(id), edited)
  },
})

/** The failures of other candidates since the last sign-off. Those of this one are findings. */
async function letOff(core: Core, cited: Run[]): Promise<string[]> {
  const { runs, signOff, newest } = core.ledger.state
  const candidate = core.project.candidate?.hash
  const failed = runs
    .slice(signOff?.candidate === candidate ? 0 : (signOff?.after ?? 0))
    .flatMap(({ run }) => (run.verdict === 'FAIL' && !run.simulated && run.candidate !== candidate ? run : []))
  if (failed.length === 0) return []
  const unseen = newest?.approval.standing ? failed.filter(({ startedAt }) => startedAt >= newest.at) : []
  const idsOf = (of: { id: string }[]): string[] => of.map(({ id }) => id)
  const told = await readLetOff(
    { failed: idsOf(failed), unseen: idsOf(unseen), cited: idsOf(cited) },
    await editedUnseen(core),
    ...openingOf(core),
  )
  const more = told.length - MAX_TOLD
  return more > 0 ? [...told.slice(0, MAX_TOLD), `The same holds for ${more} more readings or tests.`] : told
}

/** The requirements whose words have changed since a run, or since the last sign-off, while their steps have not. */
function reworded({ ledger }: Core, requirements: JudgedRequirement[]): string[] {
  const { runs, signOff } = ledger.state
  const [before, since] = [runs.slice(0, signOff?.after ?? 0), runs.slice(signOff?.after ?? 0)]
  return requirements.flatMap((requirement) => {
    const { id, steps } = requirement
    const now = criterionHash(requirement)
    const hadItsSteps = (each: RunResult): boolean =>
      !each.run.simulated && id in each.criteria && steps.every((key) => each.steps.some((step) => step.key === key))
    const isOlder = (each: RunResult): boolean => each.criteria[id] !== now && hadItsSteps(each)
    const signed = before.findLast(hadItsSteps)
    const older = steps.length ? (since.findLast(isOlder) ?? (signed && isOlder(signed) ? signed : null)) : null
    if (!older) return []
    return `The words of ${id} have changed since ${older.run.evidence.join(', ')}, and its steps have not. See that they still test it.`
  })
}

export async function cautionsOn(core: Core, requirements: JudgedRequirement[], cited: Run[]): Promise<string[]> {
  return [
    ...reworded(core, requirements),
    ...(await letOff(core, cited)),
    ...cited.flatMap((run) => unbackedIn(run).map((text) => `${run.evidence.join(', ')}: ${text}`)),
    ...describeTripsFired([...core.ledger.state.tripsFired.values()]),
  ]
}
