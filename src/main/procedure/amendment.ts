// Finds whether a standing approval can take in the bench and its profiles as they are now. The gate has the rule.
import type { Procedures, Step } from '../../shared/model/procedure'
import { benchStands, profileStands } from '../gate/amendment'
import type { ApprovalRecord, SetupText } from '../gate/approval'
import type { Target } from '../instruments/model'
import { pinnedSetup, type Setup } from '../instruments/setup'
import { approvedText } from '../instruments/setup-files'
import { serialReading } from '../instruments/under-test'
import { commandsIn } from '../instruments/wire'
import type { EventOf } from '../ledger/events'
import { YamlNode } from '../system/yaml'
import { flatten } from './actions'
import type { Approvable } from './draft-approval'
import { type PlannedStep, planVariants, targetsOf } from './plan'

const valueOf = (text: string = ''): unknown => YamlNode.parse(text, { file: '', line: 1 }).value

/** Whether what these steps send may depend on what they read. */
const branches = (steps: PlannedStep[]): boolean =>
  steps.some(
    ({ when, actions }) => when ?? flatten(actions ?? []).some((each) => each.when ?? each.kind === 'computed-set'),
  )

/** The readings of the safe and finish lists, the trips, the endings, and a validation that acts on what it reads. */
function reliedOn({ devices, trips }: Setup, { validation, shutdown, rollback }: Procedures): Target[] {
  const planned = (steps: Step[] = []): PlannedStep[] => planVariants(steps, devices).flat()
  const tests = planned(validation?.steps)
  return [
    ...devices.flatMap(({ safe, finish }) => [...commandsIn(safe), ...commandsIn(finish ?? [])]),
    ...trips,
    ...targetsOf([...planned(shutdown?.steps), ...planned(rollback?.steps), ...(branches(tests) ? tests : [])]),
    ...[serialReading(devices) ?? []].flat(),
  ]
}

function stands(approved: SetupText, now: SetupText, procedures: Procedures): boolean {
  if (!benchStands(valueOf(approved.bench?.text), valueOf(now.bench?.text))) return false
  const relied = reliedOn(pinnedSetup({ setup: approved }), procedures)
  return approved.profiles.every((before) => {
    const after = now.profiles.find(({ reference }) => reference === before.reference)
    if (!after || JSON.stringify(after.codec) !== JSON.stringify(before.codec)) return false
    if (approvedText(after) === approvedText(before)) return true
    const names = relied.flatMap(({ device, operation }) =>
      device.profile?.reference === before.reference ? operation.name : [],
    )
    return profileStands(valueOf(before.text), valueOf(after.text), new Set(names))
  })
}

/**
 * The entry that would bring a standing approval up to date, or null if it needs none or may have none. Each change is
 * held against what the operator approved, and not against the last amendment. `termsWith` gives the candidate's terms
 * as they would be with another bench, which tells whether the steps are still the approved ones.
 */
export function amendmentOf(
  record: ApprovalRecord | null,
  { candidate, setup, procedures }: Approvable,
  termsWith: (setup: SetupText) => string,
): EventOf<'amendment'> | null {
  if (!record?.approval.standing || record.lapsed || record.approval.terms === candidate.terms) return null
  const approved = record.approved ?? record.approval
  if (termsWith(approved.setup) !== approved.terms || !stands(approved.setup, setup.text, procedures)) return null
  return {
    type: 'amendment',
    grant: record.approval.id,
    candidate: candidate.hash,
    terms: candidate.terms,
    setup: setup.text,
  }
}
