import { listSome } from '../../../shared/words'
import { changesSince } from '../../workspace/candidate/snapshots'
import type { Core } from '../core/core'
import { gateView } from '../status/views'

const NAMED = 10
const NOT_TAKEN_IN =
  "A standing approval does not take in a change to a step, a limit or what a profile sends, nor to a reading that a trip, a safe list, an ending or a step's condition relies on."

/** Which changes have ended the approval, for an agent that may not know it. Null if none has. */
export async function describeLapse(core: Core): Promise<string | null> {
  const { grant: approval } = gateView(core)
  const { candidate, setup } = core.project
  if (approval?.status !== 'changed' || !candidate || !setup) return null
  const changed = (await changesSince(core.site, approval.candidate, candidate)).map(({ path }) => path)
  const parts = changed.filter((path) => candidate.parts.has(path))
  const named = listSome(approval.standing && parts.length ? parts : changed, NAMED)
  return `The approval no longer holds, because of the change to ${named}. ${approval.standing ? NOT_TAKEN_IN : ''}`.trim()
}
