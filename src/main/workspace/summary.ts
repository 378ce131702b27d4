import type { Problem, WorkspaceRecord, WorkspaceSummary } from '../../shared/model/workspace'
import { sha256 } from '../system/files'
import { inWorker } from '../system/worker'
import { hashOf } from './markdown/full-files'
import { readWorkspace, recordsOf, type Workspace } from './read'

/** Of each rule and severity. A mistake that every record repeats must not make the summary as long as the records. */
const MAX_PROBLEMS = 100

export function firstProblems(problems: Problem[]): Problem[] {
  const counts = new Map<string, number>()
  return problems.filter(({ rule, severity }) => {
    const count = (counts.get(rule + severity) ?? 0) + 1
    counts.set(rule + severity, count)
    return count <= MAX_PROBLEMS
  })
}

/** What the main thread holds of a workspace. `problems` are all that were found in it. */
export function summarise({ reading, docs }: Workspace, problems: Problem[]): WorkspaceSummary {
  const { evidence, decisions, humanInputs, unread, ...rest } = reading
  const kept = firstProblems(problems)
  const pending = problems
    .filter(({ rule, severity }) => rule === 'unapplied-input' && severity === 'error')
    .slice(-MAX_PROBLEMS)
  return {
    ...rest,
    records: {
      // The requirements decide which of the ids in a record count as mentions.
      revision: sha256([...docs.records.map(hashOf), ...rest.requirements.map(({ id }) => id)].join()),
      evidence: evidence.length,
      decisions: decisions.length,
      humanInputs: humanInputs.length,
    },
    pendingInputs: humanInputs.filter(({ source }) =>
      pending.some(({ file, line }) => file === source.file && line === source.line),
    ),
    unread: firstProblems(unread),
    omittedProblems: problems.length - kept.length,
  }
}

export const { findRecords, readStatedRequirements, hashFindings } = inWorker({
  async findRecords(root: string, ids: string[]): Promise<WorkspaceRecord[]> {
    const wanted = new Set(ids)
    return recordsOf((await readWorkspace(root)).reading).filter(({ id }) => wanted.has(id))
  },

  readStatedRequirements: async (root: string) => (await readWorkspace(root)).reading.requirements,

  /** Stands for what the E and D records say, without their ids, dates and repeats. */
  async hashFindings(root: string, exceptIds: string[]): Promise<string> {
    const { evidence, decisions } = (await readWorkspace(root)).reading
    const except = new Set(exceptIds)
    const texts = [...evidence.filter(({ id }) => !except.has(id)), ...decisions].map(({ text }) =>
      text.replace(/^.*\n|^\W*Date\b.*$/gm, (line) => (/^#|^\W*Date/.test(line) ? '' : line)),
    )
    return sha256(JSON.stringify([...new Set(texts)]))
  },
})
