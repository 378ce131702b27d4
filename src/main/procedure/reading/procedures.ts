import {
  PROCEDURE_KINDS,
  type ProcedureKind,
  type Procedures,
  type Ruling,
  type Section,
} from '../../../shared/model/procedure'
import type { Problem } from '../../../shared/model/workspace'
import { distinct, loadDoc } from '../../workspace/markdown/load'
import { fold } from '../../system/paths'
import type { Workspace } from '../../workspace/read'
import { ownSections, REPORT_FILES } from '../../workspace/reading/report'
import { asksSomething, type Placed } from './doubts'
import { lineage, outlineOf, type Part } from './outline'
import { rulingsOn, unclearSteps } from './rulings'
import { enclosingKinds, sortPassages } from './sorting'
import { gatherSources, mayHoldProcedures, type Sources } from './sources'
import { toSteps } from './steps'
import { strayBlocks } from './stray-blocks'

/** AGENTS.md leads to the procedures when there is no report, or only the one that Benchgate made for its result. */
async function findSources(workspace: Workspace, unread: Problem[]): Promise<Sources> {
  const { report, agents } = workspace.docs
  const sources = report && (await gatherSources(workspace, report, unread))
  const own = report ? ownSections(report) : []
  const madeForResult =
    sources &&
    own.length > 0 &&
    report.headings.slice(1).every((heading) => own.includes(heading)) &&
    !Object.values(sortPassages(sources)).flat().length
  if (agents && (!sources || madeForResult)) return gatherSources(workspace, agents, unread)
  return sources ?? { parts: [], topics: new Map(), pointers: new Set(), decisions: new Map() }
}

/** The sections that the operator pointed at, with their subsections. They may be in a file that nothing links to. */
async function chosenParts(root: string, ids: string[], sources: Sources, unread: Problem[]): Promise<Part[]> {
  const tops = new Set<Part>()
  for (const id of ids) {
    const file = id.replace(/#[^#]*$/, '')
    const known = sources.parts.some(({ doc }) => fold(doc.file) === fold(file))
    const doc = !known && mayHoldProcedures(file) && (await loadDoc(root, file, unread))
    if (doc) sources.parts.push(...outlineOf(doc))
    const part = sources.parts.find(({ section }) => fold(section.id) === fold(id))
    const message = `The chosen section ${id} is no longer there. Choose the procedure's sections again.`
    if (part) tops.add(part)
    else unread.push({ file, line: 1, severity: 'error', rule: 'missing-section', message })
  }
  return sources.parts.filter((part) => lineage(part).some((each) => tops.has(each)))
}

/** Finds the validation, shutdown and rollback procedures, or reads them from the sections in `chosen`. */
export async function readProcedures(
  workspace: Workspace,
  chosen: Partial<Record<ProcedureKind, string[]>>,
  decisions: Record<string, boolean> = {},
): Promise<{ procedures: Procedures; sections: Section[]; rulings: Ruling[]; unread: Problem[] }> {
  // Without this, another file's steps would stand in for a report that cannot be read.
  const unread = workspace.reading.unread.filter(
    ({ rule, file }) => rule === 'unreadable-file' && REPORT_FILES.some((name) => fold(name) === fold(file)),
  )
  const sources = { ...(await findSources(workspace, unread)), decisions: new Map(Object.entries(decisions)) }
  const placed = sortPassages(sources)
  const pointedAt = new Set<Placed['passage']>()
  const isChosen = (kind: ProcedureKind): boolean => Boolean(chosen[kind]?.length)
  const scope = new Map<Part, ProcedureKind>()
  for (const part of sources.parts) {
    const kind = sources.topics.get(part) && enclosingKinds(part, sources)?.[0]
    if (kind && !isChosen(kind)) scope.set(part, kind)
  }
  for (const kind of PROCEDURE_KINDS.filter(isChosen)) {
    const parts = await chosenParts(workspace.root, chosen[kind] ?? [], sources, unread)
    for (const part of parts) scope.set(part, kind)
    placed[kind] = parts.flatMap((part) =>
      part.passages.map((passage) => ({ part, passage })).filter((each) => asksSomething(each, sources)),
    )
    for (const { passage } of placed[kind]) pointedAt.add(passage)
  }
  // What the operator says is a shutdown or rollback is no longer taken for validation.
  if (!isChosen('validation')) placed.validation = placed.validation.filter(({ passage }) => !pointedAt.has(passage))

  const requirementIds = new Set(workspace.reading.requirements.map(({ id }) => id))
  const procedures: Procedures = { validation: null, shutdown: null, rollback: null }
  for (const kind of PROCEDURE_KINDS) {
    const steps = toSteps(placed[kind], requirementIds)
    const used = new Set(steps.map(({ section }) => section))
    const sections = sources.parts.map(({ section }) => section).filter(({ id }) => used.has(id))
    if (steps.length) procedures[kind] = { kind, chosen: isChosen(kind), sections, steps }
  }

  const severity = PROCEDURE_KINDS.some(isChosen) ? 'warning' : 'error'
  for (const doc of new Set(sources.parts.map((part) => part.doc)))
    unread.push(...strayBlocks(doc, procedures, severity))
  const { project, state } = workspace.docs
  for (const doc of [project, state]) if (doc) unread.push(...strayBlocks(doc, procedures, 'warning'))
  const sections = sources.parts
    .filter(({ level, passages }) => level > 0 || passages.length)
    .map(({ section }) => section)
  const steps = new Set(Object.values(placed).flatMap((each) => each.map(({ passage }) => passage)))
  const rulings = rulingsOn(scope, steps, sources)
  return { procedures, sections, rulings, unread: distinct([...unread, ...unclearSteps(rulings)]) }
}
