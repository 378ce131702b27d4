import { BenchError } from '../../../shared/errors'
import type { CodeCheckResult } from '../../../shared/model/loop'
import { resolveInside } from '../../system/paths'
import type { Work } from '../iteration'
import { isRecordPath } from '../own-files'
import { NOTES_FILE } from '../notes'
import type { ActiveLoop } from '../active-loop'
import type { Assignment, TurnOutcome } from '../turn'

const SPECS = ['PROJECT_SPEC.md', 'PROJECT.md']
const REPORT_CHARS = 8000

export const ALONGSIDE = `Other agents work beside you, each in a worktree of its own. Leave STATE.md and records/ alone, whatever the rules below say: what you add to them or to ${NOTES_FILE} is passed on as your report, and is not committed.`

/** The document that says what is wanted. */
export async function specOf({ root, config }: ActiveLoop): Promise<string> {
  const wanted = config.spec ? [config.spec] : SPECS
  for (const file of wanted) if (await resolveInside(root, file)) return file
  throw new BenchError(
    'input',
    `There is no ${wanted.join(' or ')}.`,
    'Name the document that says what is wanted with `spec`.',
  )
}

/** Waits for all the jobs, so that none is left running, and then throws the first failure. */
export async function allOf(jobs: Promise<unknown>[]): Promise<void> {
  const failed = (await Promise.allSettled(jobs)).find((result) => result.status === 'rejected')
  if (failed) throw failed.reason
}

/** Puts these paths back as they were in a tree. */
async function revert(work: Work, tree: string, isMeant: (path: string) => boolean): Promise<void> {
  const changes = (await work.repo.changes(tree, work.tree)).filter(({ path }) => isMeant(path))
  const restored = changes.filter(({ kind }) => kind !== 'added').map(({ path }) => path)
  const added = changes.filter(({ kind }) => kind === 'added').map(({ path }) => path)
  if (added.length) await work.repo.remove(added)
  if (restored.length) await work.repo.restore(tree, restored)
  if (changes.length) await work.look()
}

/**
 * Runs a turn in a worktree. Several agents' edits of the notes and records could not be merged, so these edits are
 * returned as `report` and reverted. With `reads`, all its other changes are reverted too.
 */
export async function sideTurn(
  work: Work,
  assignment: Omit<Assignment, 'cwd'>,
  codeChecks: CodeCheckResult[],
  reads = false,
): Promise<TurnOutcome & { report: string }> {
  const before = work.tree
  const said = await work.turn(assignment, codeChecks)
  const added: string[] = []
  for (const { path } of (await work.repo.changes(before, work.tree)).filter((change) => isRecordPath(change.path))) {
    const { lines } = await work.repo.diff(before, work.tree, path)
    added.push(...lines.filter(({ kind }) => kind === 'added').map(({ text }) => text))
  }
  await revert(work, before, reads ? () => true : isRecordPath)
  return {
    ...said,
    report: [said.text.trim().slice(-REPORT_CHARS), added.join('\n').trim().slice(0, REPORT_CHARS)].join('\n').trim(),
  }
}
