import { backing } from '../../../../shared/model/code-checks'
import type { CodeCheckResult } from '../../../../shared/model/loop'
import { failing, namesOf } from '../../code-checks'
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

export const codeChecksFault = (codeChecks: CodeCheckResult[]): string | null =>
  failing(codeChecks).length ? `These code checks fail: ${namesOf(failing(codeChecks))}.` : null

export const uncheckedBy = (codeChecks: CodeCheckResult[]): string =>
  backing(codeChecks).length
    ? 'The code checks stood in for CI.'
    : 'Nothing checked it, since no code check builds or tests it.'

/** With no remote, the code checks stand in for CI and the merge is made here. */
export function localMerger(loop: ActiveLoop, branches: Branches): Merger {
  return async (pending) => {
    const { title, base, branch } = pending.pull
    pending.conflicts = await branches.absorb(refOf(base), 'commit')
    if (pending.conflicts.length) return { kind: 'again' }
    const codeChecks = await loop.baseline()
    pending.pull.checks = codeChecks.map(({ name, passed }) => ({ name, state: passed ? 'passed' : 'failed' }))
    const cause = codeChecksFault(codeChecks)
    if (cause) return { kind: 'fault', cause, logs: [] }
    const merges = {
      squash: () => branches.recommit('HEAD', [refOf(base)], `${title}\n\n${pending.summary}`),
      merge: () => branches.recommit('HEAD', [refOf(base), 'HEAD'], `Merge ${branch}\n\n${title}`),
      rebase: () => branches.commitOf('HEAD'),
    }
    const { mergeStrategy } = loop.config
    // A rebase would put a commit that failed its code checks on the base.
    const squashes = mergeStrategy === 'rebase' && (await branches.hasFailed(refOf(base)))
    pending.landing = await merges[squashes ? 'squash' : mergeStrategy]()
    await savePending(loop, pending, { merge: pending.landing, detail: uncheckedBy(codeChecks) })
    return { kind: 'merged' }
  }
}
