// What a crash kept from being written down about the iterations that were under way.
import { describeFailure, toFailure } from '../../shared/errors'
import { CHANGES_KEPT, type Iteration, type LoopRun } from '../../shared/model/loop'
import { Repo } from './repo'
import type { Sandbox } from './sandbox'
import type { LoopStore } from './store'
import { readTranscript } from './transcript'

/** Marks an iteration as interrupted. Its changes are listed later, since that can take long. */
export async function markCut({ folder, state }: LoopStore, run: LoopRun, iteration: Iteration): Promise<void> {
  // A damaged transcript must not keep the loop from being resumed.
  const { length } = await readTranscript(folder, run.id, iteration.number).catch(() => [])
  Object.assign(iteration, { status: 'interrupted', activity: null, lines: length })
  iteration.reasons.push('Benchgate ended in the middle of this iteration. What it had done is kept.')
  iteration.cost.basis = run.budget.cost.basis = 'unknown'
  // Release 0.1.0 did not note the checkout. These patterns have none but the workspace.
  if (!run.variants && !run.units) state.checkouts[iteration.number] ??= null
}

/** Compares each cut iteration's checkout with the tree that it began from. */
export async function listCutChanges(store: LoopStore, sandbox: Sandbox): Promise<void> {
  const { run, checkouts } = store.state
  for (const [number, cwd] of Object.entries(checkouts)) {
    const iteration = run?.iterations[Number(number) - 1]
    const before = iteration?.trees?.before
    if (!iteration || !before) continue
    try {
      const repo = new Repo(sandbox, cwd ?? sandbox.root)
      const after = await repo.tree()
      iteration.changes = (await repo.changes(before, after)).slice(0, CHANGES_KEPT)
      iteration.trees = { before, after }
    } catch (error) {
      iteration.reasons.push(`Its changes could not be listed. ${describeFailure(toFailure(error))}`)
    }
  }
  store.state.checkouts = {}
  await store.save()
}
