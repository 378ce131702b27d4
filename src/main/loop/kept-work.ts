// Work that may not be committed stays in the folder, with a copy on a branch in case the folder is cleaned.
import { describeSecrets, withoutSecrets } from '../system/secrets'
import type { ActiveLoop } from './active-loop'
import { isDirectionPath, isRecordPath } from './own-files'

/**
 * Brings the copy up to date with the paths that are not committed, and says where the work is. Once no work is left,
 * the copy is deleted.
 */
export async function keepWork({ repo, store, run }: ActiveLoop, dirty: string[]): Promise<string> {
  const { state } = store
  const secrets = await repo.secretsIn(dirty)
  const work = withoutSecrets(dirty, secrets).filter((path) => !isRecordPath(path))
  const told = secrets.length ? [`Left out of every commit: ${describeSecrets(secrets)}`] : []
  // What a person or a run on the bench has left in the folder since the last commit is no agent's work.
  const last = run.iterations.at(-1)
  const isAgents =
    state.keptBranch !== null || (last !== undefined && !['committed', 'unchanged'].includes(last.status))
  if (isAgents && !work.every(isDirectionPath)) {
    state.keptBranch ??= `benchgate/kept-${run.id}`
    await repo.copyTo(state.keptBranch, 'Keep work that has not passed the code checks', work)
    told.unshift(`The uncommitted work is in the folder, with a copy on the branch ${state.keptBranch}.`)
  } else if (state.keptBranch && dirty.every(isDirectionPath)) {
    await repo.attempt(['branch', '--delete', '--force', state.keptBranch])
    state.keptBranch = null
  }
  await store.save()
  return told.join(' ')
}

/** What a person changed while the loop stood still is not committed yet, and the next agent could discard it. */
export async function saveEdits({ repo, run }: ActiveLoop): Promise<void> {
  const dirty = (await repo.dirty()).filter((path) => !isRecordPath(path))
  const edits = withoutSecrets(dirty, await repo.secretsIn(dirty))
  if (edits.length === 0) return
  const branch = `benchgate/saved-${run.id}-${run.iterations.length}`
  await repo.copyTo(branch, 'Save the folder as it was when the loop went on', edits)
}
