import { BenchError } from '../../shared/errors'
import type { CodeCheckResult } from '../../shared/model/loop'
import { type VerdictEntry, paperName, ROLE_NAMES } from '../../shared/model/milestone'
import { sha256 } from '../system/files'
import { fold } from '../system/paths'
import type { CodeCheck } from '../loop/config'
import type { LoopHost } from '../loop/host'
import { commitRecords, isOwnPath } from '../loop/own-files'
import type { Repo } from '../loop/repo'
import type { LoopStore } from '../loop/store'
import { benchFacts } from './bench-evidence'
import { CONTRACT_FILE, parseContract } from './contract'
import { StoredMilestone, folderOf, type MilestoneFolders, readPaper } from './stored-milestone'
import { gatherFacts, workIn } from './facts'
import { orchestrate, type Verdict } from './orchestrator'
import { assignmentText, verdictText } from './papers'
import { summaryOf } from './progress'
import { isProposal } from './proposal'
import type { Report } from './report'
import { isChecker } from './roles'

/** What a milestone's steps need, whether the loop runs them or a person does. */
export interface MilestoneContext {
  host: LoopHost
  store: LoopStore
  repo: Repo
  codeChecks: CodeCheck[]
}

export const foldersOf = ({ host, store }: Pick<MilestoneContext, 'host' | 'store'>): MilestoneFolders => ({
  root: host.site.root,
  station: store.folder,
})

export async function readContract(root: string, name: string): Promise<string> {
  const file = `${folderOf(name)}/${CONTRACT_FILE}`
  const text = await readPaper(root, file)
  if (text === null) throw new BenchError('input', `There is no ${file}.`, 'Write it, or create the milestone.')
  parseContract(file, text)
  return text
}

/** Throws unless a role may work on it now. Gives null for a draft that is ready to be sealed. */
export async function requireOpen(folders: MilestoneFolders, name: string): Promise<StoredMilestone | null> {
  const milestone = await StoredMilestone.open(folders, name)
  if (!milestone) {
    if (!isProposal(await readContract(folders.root, name))) return null
    throw new BenchError(
      'refused',
      `An agent drafted the contract of ${name}, and nobody has accepted it.`,
      `Read and accept it on the board, or with \`benchgate milestone accept ${name}\`.`,
    )
  }
  const { progress, stored } = milestone
  if (progress.state === 'escalated')
    throw new BenchError(
      'refused',
      `${name} waits for a person. ${summaryOf(progress, stored.history)}`,
      `Answer on the board, or with \`benchgate milestone answer ${name}\`.`,
    )
  if (progress.state !== 'open')
    throw new BenchError('input', `${name} is ${progress.state}.`, 'Create another milestone.')
  if (await milestone.isContractEdited()) {
    const next = `Undo the edit, or seal it with \`benchgate milestone answer ${name} --amend\`.`
    throw new BenchError('refused', 'The contract has been edited since it was sealed.', next, {
      file: milestone.pathOf(CONTRACT_FILE),
      line: 1,
    })
  }
  return milestone
}

/** Seals a draft. Nothing is stored yet. */
export async function openOrSeal(context: MilestoneContext, name: string): Promise<StoredMilestone> {
  const folders = foldersOf(context)
  const milestone = await requireOpen(folders, name)
  return (
    milestone ??
    StoredMilestone.seal(
      folders,
      name,
      await readContract(folders.root, name),
      await context.repo.tree(),
      JSON.stringify(context.codeChecks),
    )
  )
}

/** Stores the milestone with its new papers, and commits them. Refs keep git from pruning the trees that it compares with. */
export async function fileAndCommit(
  context: MilestoneContext,
  milestone: StoredMilestone,
  papers: Record<string, string>,
  subject: string,
): Promise<void> {
  await milestone.file(papers)
  const closed = ['complete', 'abandoned'].includes(milestone.progress.state)
  const commands = Object.entries(milestone.stored.trees).map(([which, tree]) => {
    const ref = `refs/benchgate/milestones/${sha256(context.host.site.root + fold(milestone.name)).slice(0, 16)}-${which}`
    return closed ? `delete ${ref}\n` : `update ${ref} ${tree}\n`
  })
  await context.repo.run(['update-ref', '--stdin'], { input: commands.join('') })
  await commitRecords(context, `${milestone.name}: ${subject}`, isOwnPath)
}

/** Writes the assignment of the role whose turn it is. What changed before its first one is not its doing. */
export async function assign(
  context: MilestoneContext,
  milestone: StoredMilestone,
): Promise<{ file: string; text: string }> {
  const { host, repo, codeChecks } = context
  const { turn, stored } = milestone
  const file = paperName(turn, 'assignment')
  const last = stored.history.at(-1)
  if (!stored.papers[file] && last?.kind === 'gate' && last.status === 1)
    Object.assign(stored, { trees: { ...stored.trees, turn: await repo.tree() }, gates: JSON.stringify(codeChecks) })
  const text = await assignmentText(
    host.resources,
    milestone,
    codeChecks.map(({ name }) => name),
    benchFacts(await host.read()),
  )
  await fileAndCommit(context, milestone, { [file]: text }, `assign the ${ROLE_NAMES[turn.role]}`)
  return { file: milestone.pathOf(file), text }
}

export interface Delivery {
  by: string
  text: string
  /** Why it could not be read, if it could not. */
  report: Report | BenchError
  breaches: string[]
  runCodeChecks(): Promise<CodeCheckResult[]>
  /** Commits the accepted work. Gives why it was refused, or null. A dry run has none. */
  commit: ((paths: string[]) => Promise<string | null>) | null
}

function needsCodeChecks({ turn: { role } }: StoredMilestone, { claims }: Report, codeChecks: CodeCheck[]): boolean {
  const cited = claims.flatMap(({ citations }) => citations)
  return (
    role === 'implementer' ||
    isChecker(role) ||
    cited.some(
      ({ kind, name }) => kind === 'gate' || codeChecks.some(({ command }) => [command].flat().join(' ') === name),
    )
  )
}

/** Has the Orchestrator check a report, and records its verdict. */
export async function judge(
  context: MilestoneContext,
  milestone: StoredMilestone,
  delivery: Delivery,
): Promise<{ judged: VerdictEntry; changed: string[] }> {
  const { host, repo } = context
  const { turn, stored, contract } = milestone
  const { report, by, text, commit } = delivery
  const forged = await milestone.alteredPapers()
  const breaches = [...delivery.breaches]
  if (forged.length)
    breaches.push(`Only Benchgate writes ${forged.join(', ')}. The edit was undone, and a copy is in the station.`)
  if (stored.gates !== JSON.stringify(context.codeChecks))
    breaches.push('The code checks in loop.yaml have changed in this turn. Undo that.')

  const tree = await repo.tree()
  const changed = (await workIn(repo, milestone, tree)).map(({ path }) => path)
  let codeChecks: CodeCheckResult[] = []
  let verdict: Verdict
  if (report instanceof BenchError) {
    const unread = { text: `${report.message} ${report.next}`, line: report.source?.line ?? null }
    verdict = { status: 0, items: [], reasons: [...breaches.map((each) => ({ text: each, line: null })), unread] }
  } else {
    if (needsCodeChecks(milestone, report, context.codeChecks)) codeChecks = await delivery.runCodeChecks()
    const made = (await repo.changes(tree, await repo.tree())).filter(({ kind }) => kind === 'added')
    stored.products.push(...made.map(({ path }) => path))
    // A dry run records no verdict, but the files that its code checks created must not count as the role's changes.
    if (!commit && made.length) await milestone.save()
    const facts = await gatherFacts(repo, milestone, report, {
      snapshot: await host.read(),
      tree,
      codeChecks,
      breaches,
    })
    verdict = orchestrate(turn.role, contract, report, facts)
    // The Implementer may have begun before its assignment was written out.
    const refusal = verdict.status === 1 && (await commit?.([...changed, ...report.files.map(({ path }) => path)]))
    if (refusal) verdict = orchestrate(turn.role, contract, report, { ...facts, breaches: [refusal] })
  }
  const judged: VerdictEntry = {
    kind: 'gate',
    ...turn,
    at: new Date().toISOString(),
    by,
    ...verdict,
    gates: codeChecks.map(({ name, passed }) => ({ name, passed })),
    candidate: host.peek().gate.candidate,
  }
  if (!commit) return { judged, changed }
  stored.history.push(judged)
  if (judged.status === 1) stored.trees.turn = await repo.tree()
  if (judged.status === 1 && turn.role === 'implementer') stored.carried = []
  const papers = {
    [paperName(turn, 'report')]: text,
    [paperName(turn, 'gate')]: await verdictText(host.resources, milestone, judged, changed, codeChecks),
  }
  await fileAndCommit(
    context,
    milestone,
    papers,
    `${judged.status ? 'accept' : 'reject'} the ${ROLE_NAMES[turn.role]}'s report`,
  )
  return { judged, changed }
}

/** Commits those of a role's files that are not committed yet, and nothing else of the user's. */
export async function commitWork(
  { repo }: MilestoneContext,
  { name, turn }: StoredMilestone,
  paths: string[],
): Promise<string | null> {
  const own = new Set(paths)
  const refusal = await repo.commit(
    `${name}: the ${ROLE_NAMES[turn.role]}'s work`,
    (await repo.dirty()).filter((path) => own.has(path)),
  )
  return refusal && `The commit was refused: ${refusal}`
}
