import { backing } from '../../../../shared/model/gates'
import type { GateResult } from '../../../../shared/model/loop'
import { failing, namesOf } from '../../gates'
import type { ActiveLoop } from '../../active-loop'
import { type Branches, refOf } from './branches'
import { type PendingBranch, savePending } from './pending-branch'

/** The result of trying to merge a branch. */
export type MergeResult =
  | { kind: 'merged' }
  /** The branch has changed, and has to be offered again. */
  | { kind: 'again' }
  /** An agent may be able to repair it. */
  | { kind: 'fault'; cause: string; logs: string[] }
  /** Only a person can take it further. */
  | { kind: 'held' | 'left'; cause: string }

/** Checks and merges a branch. It is called with the branch checked out, and all its work committed. */
export type Merger = (pending: PendingBranch) => Promise<MergeResult>

export const gatesFault = (gates: GateResult[]): string | null =>
  failing(gates).length ? `These gates fail: ${namesOf(failing(gates))}.` : null

export const uncheckedBy = (gates: GateResult[]): string =>
  backing(gates).length ? 'The gates stood in for CI.' : 'Nothing checked it, since no gate builds or tests it.'

/** With no remote, the gates stand in for CI and the merge is made here. */
export function localMerger(loop: ActiveLoop, branches: Branches): Merger {
  return async (pending) => {
    const { title, base, branch } = pending.pull
    pending.conflicts = await branches.absorb(refOf(base), 'commit')
    if (pending.conflicts.length) return { kind: 'again' }
    const gates = await loop.baseline()
    pending.pull.checks = gates.map(({ name, passed }) => ({ name, state: passed ? 'passed' : 'failed' }))
    const cause = gatesFault(gates)
    if (cause) return { kind: 'fault', cause, logs: [] }
    const merges = {
      squash: () => branches.recommit('HEAD', [refOf(base)], `${title}\n\n${pending.summary}`),
      merge: () => branches.recommit('HEAD', [refOf(base), 'HEAD'], `Merge ${branch}\n\n${title}`),
      rebase: () => branches.commitOf('HEAD'),
    }
    const { mergeStrategy } = loop.config
    // A rebase would put a commit that failed its gates on the base.
    const squashes = mergeStrategy === 'rebase' && (await branches.hasFailed(refOf(base)))
    pending.landing = await merges[squashes ? 'squash' : mergeStrategy]()
    await savePending(loop, pending, { merge: pending.landing, detail: uncheckedBy(gates) })
    return { kind: 'merged' }
  }
}
