import type { Procedure, Step } from '../../../shared/model/procedure'
import type { ProjectState } from '../../../shared/model/project'
import { atPlace } from '../../gate/places'
import { lastPlace, pinnedSteps } from '../../procedure/course'
import { SAVED_SECTION, withRestore } from '../../procedure/restore'
import type { Core } from '../core/core'

/** The procedures as the files have them, and the endings as they will run. */
export function procedureViews({
  project,
  ledger: { state },
}: Core): Pick<ProjectState, 'procedures' | 'endings' | 'rulings'> {
  const { procedures, rulings } = project
  const approval = state.newest && atPlace(state.newest.approval, lastPlace(state))
  const made = (kind: 'shutdown' | 'rollback', steps: Step[]): Procedure | null => {
    const written = procedures[kind]
    if (steps.length === 0) return written
    const sections = [...new Map(steps.toReversed().map(({ section, source }) => [section, source]))].reverse().map(
      ([id, source]) =>
        written?.sections.find((each) => each.id === id) ?? {
          id,
          title: id === SAVED_SECTION ? 'Saved settings' : 'As approved',
          source,
        },
    )
    return { kind, chosen: written?.chosen ?? false, sections, steps }
  }
  const ending = (kind: 'shutdown' | 'rollback'): Procedure | null =>
    made(kind, approval ? pinnedSteps(state, approval, kind) : [])
  const rollback = made('rollback', approval ? withRestore(state, approval, procedures.rollback?.steps ?? []) : [])
  return {
    procedures: { ...procedures, rollback },
    endings: { shutdown: ending('shutdown'), rollback: ending('rollback') },
    rulings,
  }
}
