import { readFile, stat } from 'node:fs/promises'
import path from 'node:path'
import type { Change } from '../../shared/model/gate'
import type { CodeCheckResult } from '../../shared/model/loop'
import { isMilestonePaper } from '../../shared/model/milestone'
import type { WorkspaceRecord } from '../../shared/model/workspace'
import { splitNul } from '../system/git'
import { fromRoot, resolveInside } from '../system/paths'
import { findRecords } from '../workspace/summary'
import { LOOP_FILE } from '../loop/config'
import type { ProjectSnapshot } from '../loop/host'
import { isOwnPath } from '../loop/own-files'
import type { Repo } from '../loop/repo'
import { benchFacts } from './bench-evidence'
import { type StoredMilestone, folderOf } from './stored-milestone'
import type { Facts } from './evidence'
import type { Report } from './report'
import { isChecker } from './roles'

/** A larger file is not read to see whether it is blank. */
const BLANK_BYTES = 4096

/** The changes in `tree` that the current role is responsible for. The code checks in loop.yaml are compared separately. */
export async function workIn(repo: Repo, { stored, turn }: StoredMilestone, tree: string): Promise<Change[]> {
  const { trees, products, carried } = stored
  const own = await repo.changes(trees.turn, tree)
  const earlier = turn.role === 'implementer' && carried.length ? await repo.changes(trees.start, tree) : []
  const changes = [
    ...own,
    ...earlier.filter(({ path }) => carried.includes(path) && !own.some((each) => each.path === path)),
  ]
  return changes.filter(({ path }) => !isOwnPath(path) && path !== LOOP_FILE && !products.includes(path))
}

interface Found {
  kind: NonNullable<ReturnType<Facts['files']['get']>>
  /** Its path from the root, however it was cited. */
  file: string
  writtenMs: number
}

async function findCited(root: string, name: string, cited: string): Promise<Found | null> {
  const relative = path.isAbsolute(cited) ? path.relative(root, cited) : cited
  const find = (file: string): Promise<string | null> => resolveInside(root, file).catch(() => null)
  const real = (await find(relative)) ?? (await find(`${folderOf(name)}/${relative}`))
  if (!real) return null
  const entry = await stat(real)
  const file = await fromRoot(root, real)
  const found = (kind: Found['kind']): Found => ({ kind, file, writtenMs: entry.mtimeMs })
  if (!entry.isFile()) return found('folder')
  if (isMilestonePaper(file) || (isOwnPath(file) && !/^outputs\/.*\/|^records\/.*(?<!\.md)$/i.test(file)))
    return found('words')
  return found(entry.size <= BLANK_BYTES && !(await readFile(real, 'utf8')).trim() ? 'empty' : 'file')
}

/** The cited files that were written in this turn, and that git cannot vouch for: logs, and files that it ignores. */
async function logsOf(repo: Repo, { stored }: StoredMilestone, tree: string, files: Found[]): Promise<string[]> {
  const began = stored.history.findLast((entry) => entry.kind === 'gate' && entry.status === 1) ?? stored.history[0]
  const sinceMs = Date.parse(began?.at ?? '')
  const fresh = files.filter(({ kind, writtenMs }) => kind === 'file' && writtenMs >= sinceMs).map(({ file }) => file)
  const tracked = fresh.length ? splitNul(await repo.run(['ls-tree', '-z', '--name-only', tree, '--', ...fresh])) : []
  return fresh.filter((file) => /^outputs\//i.test(file) || !tracked.includes(file))
}

/** The records that a tree did not have yet. */
async function recordsSince(repo: Repo, tree: string, records: WorkspaceRecord[]): Promise<string[]> {
  const ids: string[] = []
  for (const { id, text, source } of records) {
    const heading = text.split('\n')[0]?.trim() ?? id
    const { code } = await repo.attempt(['grep', '--quiet', '-Fw', '-e', heading, tree, '--', source.file])
    if (code === 1) ids.push(id)
  }
  return ids
}

export interface Seen {
  snapshot: ProjectSnapshot
  /** The folder as the role left it. */
  tree: string
  codeChecks: CodeCheckResult[]
  breaches: string[]
}

export async function gatherFacts(
  repo: Repo,
  milestone: StoredMilestone,
  report: Report,
  { snapshot, tree, codeChecks, breaches }: Seen,
): Promise<Facts> {
  const { trees, products } = milestone.stored
  const citations = [...report.claims, ...report.items].flatMap(({ citations }) => citations)
  const cited = citations.filter(({ kind }) => kind === 'file' || kind === 'words')
  const records = await findRecords(
    snapshot.project.root,
    citations.map(({ name }) => name),
  )
  const changes = await workIn(repo, milestone, tree)
  const found = new Map<string, Found>()
  const listed = [...report.files, ...changes].map((each) => each.path)
  for (const name of new Set([...cited.map(({ name }) => name), ...listed])) {
    const file = await findCited(repo.cwd, milestone.name, name)
    if (file) found.set(name, file)
  }
  const named = [...found].filter(([name]) => cited.some((citation) => citation.name === name))
  const logs = await logsOf(
    repo,
    milestone,
    tree,
    named.map(([, each]) => each),
  )
  const own = [...logs, ...products, ...changes.map((change) => change.path)]
  return {
    ...benchFacts(snapshot),
    files: new Map([...found].map(([name, { kind }]) => [name, kind])),
    made: [
      ...named.flatMap(([name, { file }]) => (own.includes(file) ? name : [])),
      ...(await recordsSince(repo, isChecker(milestone.turn.role) ? trees.turn : trees.start, records)),
    ],
    codeChecks,
    breaches,
    changes,
    sinceStart: (await repo.changes(trees.start, tree)).map((change) => change.path),
    records: new Map(records.map(({ id, fields }) => [id, fields.Result ?? ''])),
  }
}
