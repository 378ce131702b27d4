import { stat } from 'node:fs/promises'
import path from 'node:path'
import type { Change } from '../../shared/model/gate'
import type { GateResult } from '../../shared/model/loop'
import { isMilestonePaper } from '../../shared/model/milestone'
import { fromRoot, resolveInside } from '../system/paths'
import { findRecords } from '../workspace/summary'
import { LOOP_FILE } from '../loop/config'
import type { ProjectSnapshot } from '../loop/host'
import { isOwnPath } from '../loop/own-files'
import type { Repo } from '../loop/repo'
import { benchFacts } from './bench-evidence'
import { type StoredMilestone, folderOf } from './stored-milestone'
import type { Facts } from './orchestrator'
import type { Report } from './report'

/** The changes in `tree` that the current role is responsible for. The gates in loop.yaml are compared separately. */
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

async function kindOf(root: string, name: string, cited: string): Promise<'file' | 'words' | 'folder' | null> {
  const relative = path.isAbsolute(cited) ? path.relative(root, cited) : cited
  const find = (file: string): Promise<string | null> => resolveInside(root, file).catch(() => null)
  const real = (await find(relative)) ?? (await find(`${folderOf(name)}/${relative}`))
  if (!real) return null
  if (!(await stat(real)).isFile()) return 'folder'
  const file = await fromRoot(root, real)
  return isMilestonePaper(file) || (isOwnPath(file) && !/^outputs\/.*\/|^records\/.*(?<!\.md)$/i.test(file))
    ? 'words'
    : 'file'
}

export interface Seen {
  snapshot: ProjectSnapshot
  /** The folder as the role left it. */
  tree: string
  gates: GateResult[]
  breaches: string[]
}

export async function gatherFacts(
  repo: Repo,
  milestone: StoredMilestone,
  report: Report,
  { snapshot, tree, gates, breaches }: Seen,
): Promise<Facts> {
  const { trees } = milestone.stored
  const citations = [...report.claims, ...report.items].flatMap(({ citations }) => citations)
  const cited = citations.filter(({ kind }) => kind === 'file' || kind === 'words')
  const records = await findRecords(
    snapshot.project.root,
    citations.map(({ name }) => name),
  )
  const files: Facts['files'] = new Map()
  for (const file of new Set([...cited.map(({ name }) => name), ...report.files.map((each) => each.path)])) {
    const kind = await kindOf(repo.cwd, milestone.name, file)
    if (kind) files.set(file, kind)
  }
  return {
    ...benchFacts(snapshot),
    files,
    gates,
    breaches,
    changes: await workIn(repo, milestone, tree),
    sinceStart: (await repo.changes(trees.start, tree)).map((change) => change.path),
    records: new Map(records.map(({ id, fields }) => [id, fields.Result ?? ''])),
  }
}
