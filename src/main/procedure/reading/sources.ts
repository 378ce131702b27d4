import { isMilestonePaper } from '../../../shared/model/milestone'
import path from 'node:path'
import type { ProcedureKind } from '../../../shared/model/procedure'
import type { Problem } from '../../../shared/model/workspace'
import type { Doc } from '../../workspace/markdown/document'
import { type Link, linksIn } from '../../workspace/markdown/links'
import { linkedFile, loadDoc } from '../../workspace/markdown/load'
import { fold } from '../../system/paths'
import type { Workspace } from '../../workspace/read'
import { ownSections } from '../../workspace/reading/report'
import { lineage, outlineOf, type Part } from './outline'
import { joinLines, type Passage } from './passages'
import { isPointer, namesOnlyEnding, type Topic, topicOf } from './wording'

/** The documents that procedures are looked for in, and what is known of their sections. */
export interface Sources {
  parts: Part[]
  /** What each section holds, by its own heading, the headings above it or the link that leads to it. */
  topics: Map<Part, Topic>
  /** The paragraphs that only link to steps which are read in their own place. */
  pointers: Set<Passage>
  /** Whether a passage is a step, where the operator has said so. */
  decisions: ReadonlyMap<string, boolean>
}

export function mayHoldProcedures(file: string): boolean {
  return (
    !/^(records\/|outputs\/runs\/|(state|project|agents|claude|harness)\.md$)/i.test(file) && !isMilestonePaper(file)
  )
}

const namesSteps = (topic: Topic): topic is Exclude<Topic, 'aside' | null> => Array.isArray(topic)

/**
 * Under Validation, "Over-voltage shutdown" is a test and no way to shut down. So is a plain "Shutdown" there, where the
 * document has a section for that of its own. What stands directly under a document's title is no subsection.
 */
function testsAnEnding(part: Part, parts: Part[]): boolean {
  const { topic, parent, section } = part
  if (!namesSteps(topic) || topic.includes('validation') || !parent) return false
  const isTitle = parent.level === 0 || (parent.level === 1 && parts.filter(({ level }) => level === 1).length === 1)
  if (isTitle) return false
  const hasOwnSection = (kind: ProcedureKind): boolean =>
    parts.some((other) => other.level <= parent.level && namesSteps(other.topic) && other.topic.includes(kind))
  return !namesOnlyEnding(section.title) || topic.every(hasOwnSection)
}

function settle(sources: Sources, doc: Doc, isReport: boolean, hints: Map<Part, Topic>): void {
  const parts = outlineOf(doc)
  const titles = parts.filter(({ level }) => level === 1)
  for (const part of parts) {
    // A report's title names the project ("Supply validation"), and says nothing of each section under it.
    const isTitle = titles.length === 1 && part === titles[0] && part === parts[1]
    const silent =
      isTitle && (part.topic === 'aside' || (isReport && parts.length > 2 && !/procedure/i.test(part.section.title)))
    const above = (part.parent && sources.topics.get(part.parent)) ?? null
    let own = hints.get(part) ?? (silent ? null : part.topic)
    // "Step 2" and "Verification" under Shutdown are part of the shutdown, and "TEST-003" under Results is a result.
    const generic =
      namesSteps(own) && own.join() === 'validation' && !/validation|procedure|physical|bench/i.test(part.section.title)
    if (generic && !hints.has(part) && above && !above.includes('validation') && (part.parent?.level ?? 0) > 1)
      own = null
    if (namesSteps(above) && above.join() === 'validation' && !hints.has(part) && testsAnEnding(part, parts)) own = null
    sources.topics.set(part, own ?? above)
  }
}

/** Reads `first` and the files that it links to, and further files where a procedure only points on to them. */
export async function gatherSources(workspace: Workspace, first: Doc, unread: Problem[]): Promise<Sources> {
  const sources: Sources = { parts: [], topics: new Map(), pointers: new Set(), decisions: new Map() }
  const hints = new Map<Part, Topic>()
  const docs = new Map([[first.file, first]])
  const hint = (target: Doc, link: Link, topic: Topic): void => {
    const parts = outlineOf(target)
    const anchored =
      link.anchor && parts.find(({ section }) => fold(section.id) === fold(`${target.file}#${link.anchor}`))
    const part = anchored || parts[0]
    if (!part || !namesSteps(topic) || hints.has(part)) return
    const inside = parts.filter((each) => lineage(each).includes(part))
    const named = inside.some((each) => namesSteps(each.topic) && each.topic.includes(topic[0] ?? 'validation'))
    if (!named && (anchored || !/readme/i.test(target.file))) hints.set(part, topic)
  }
  for (const doc of docs.values()) {
    const isSource = mayHoldProcedures(doc.file)
    settle(sources, doc, doc === workspace.docs.report, hints)
    const placed = outlineOf(doc).flatMap((part) =>
      part.passages.filter(({ table }) => table?.doubt.unclear !== false).map((passage) => ({ part, passage })),
    )
    const own = doc === workspace.docs.report ? ownSections(doc).flatMap(({ body }) => body) : []
    const files = new Map<string, string | null>()
    for (const link of linksIn(doc)) {
      if (own.some(({ start, end }) => start <= link.line && link.line < end)) continue
      const at = placed.find(({ passage }) => passage.start <= link.line && link.line < passage.end)
      const topic = (isSource && at && sources.topics.get(at.part)) || null
      const points = at !== undefined && !at.passage.code.length && isPointer(joinLines(at.passage.lines))
      if (doc !== first && !(points && namesSteps(topic))) continue
      if (!files.has(link.href)) files.set(link.href, await linkedFile(workspace.root, doc, link))
      const file = files.get(link.href)
      if (file && points && !mayHoldProcedures(file) && at.passage.form === 'paragraph')
        sources.pointers.add(at.passage)
      const target =
        file && mayHoldProcedures(file) && (docs.get(file) ?? (await loadDoc(workspace.root, file, unread)))
      if (!target) continue
      docs.set(target.file, target)
      if (points && at.passage.form !== 'task') sources.pointers.add(at.passage)
      if (target === doc) continue
      hint(target, link, topicOf(link.label))
      hint(target, link, topicOf(path.posix.parse(target.file).name.replace(/[_-]/g, ' ')))
      if (points) hint(target, link, topic)
    }
    if (isSource) sources.parts.push(...outlineOf(doc))
  }
  return sources
}
