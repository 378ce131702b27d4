import { isMilestonePaper } from '../../shared/model/milestone'
import type { Problem } from '../../shared/model/workspace'
import { fold } from '../system/paths'
import { checkLinks } from './checking/links'
import { checkReferences } from './checking/references'
import { checkInputs, checkPhase } from './checking/state'
import { compareIds } from './ids'
import type { Doc } from './markdown/document'
import { isMarkdown, linksIn } from './markdown/links'
import { distinct, linkedFile, loadDoc } from './markdown/load'
import type { Workspace } from './read'

/** The core files and the records, with the Markdown that the core files link to. */
async function documentsOf({ root, docs }: Workspace, unread: Problem[]): Promise<Doc[]> {
  const core = [docs.project, docs.state, docs.agents, docs.report].filter((doc) => doc !== null)
  const all = new Map([...core, ...docs.records].map((doc) => [doc.file, doc]))
  for (const from of core) {
    const links = new Map(linksIn(from).flatMap((link) => (isMarkdown(link.file) ? [[link.file, link]] : [])))
    for (const link of links.values()) {
      const file = await linkedFile(root, from, link)
      const doc = file && !all.has(file) && !isMilestonePaper(file) && (await loadDoc(root, file, unread))
      if (doc) all.set(doc.file, doc)
    }
  }
  return [...all.values()]
}

/** Whether a file is one of the project's references. A manual's links and error codes are not the project's to fix. */
function isReference(file: string, project: Doc | null): boolean {
  if (/^references\//i.test(file)) return true
  if (!project || /^(records\/|(outputs\/)?REPORT\.md$|(PROJECT|STATE|AGENTS)\.md$)/i.test(file)) return false
  const listed = project.headings.find(({ title }) => /^references$/i.test(title))?.body ?? []
  return linksIn(project).some(
    (link) => fold(link.file) === fold(file) && listed.some(({ start, end }) => start <= link.line && link.line < end),
  )
}

const NONE: ReadonlySet<string> = new Set()

interface Known {
  signedEvidence: ReadonlySet<string>
  /** The files and records whose removal was signed for. Signed records still refer to them, and cannot be edited. */
  removed?: ReadonlySet<string>
  /** Leaves out the links from full records files to the files of runs. */
  quick?: boolean
}

/** Everything wrong with a workspace's Markdown, by file and line. */
export async function checkWorkspace(
  workspace: Workspace,
  { signedEvidence, removed = NONE, quick = false }: Known,
): Promise<Problem[]> {
  const unread = [...workspace.reading.unread]
  const docs = await documentsOf(workspace, unread)
  return distinct([
    ...unread,
    ...(await checkLinks(workspace.root, docs, removed, !quick)),
    ...checkReferences(workspace, signedEvidence, removed, ...docs),
    ...checkInputs(workspace),
    ...checkPhase(workspace),
  ])
    .filter(({ file }) => !isReference(file, workspace.docs.project))
    .sort((a, b) => compareIds(a.file, b.file) || a.line - b.line)
}
