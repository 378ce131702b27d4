import path from 'node:path'
import type { Problem, Sourced, WorkspaceReading, WorkspaceRecord } from '../../shared/model/workspace'
import { type Doc, sourceAt, textOf } from './markdown/document'
import { distinct, loadDoc } from './markdown/load'
import { readContinuity, readHumanRequest, readLastApplied } from './reading/continuity'
import { readPhase } from './reading/phase'
import { loadRecordDocs, readRecords } from './reading/records'
import { REPORT_FILES } from './reading/report'
import { readRequirements } from './reading/requirements'
import { readPlan, SPEC_FILE } from './reading/streams'

export interface Workspace {
  root: string
  reading: WorkspaceReading
  recordsById: ReadonlyMap<string, WorkspaceRecord>
  docs: { project: Doc | null; state: Doc | null; agents: Doc | null; report: Doc | null; records: Doc[] }
}

const STOCK_TITLE =
  /^(the )?(project|engineering)?\s*(definition|report|state|intent|brief|readme)?$|^what the project/i

function titleOf(root: string, project: Doc | null): string {
  const first = project?.headings[0]
  return first?.level === 1 && !STOCK_TITLE.test(first.title) ? first.title : path.basename(path.resolve(root))
}

function objectiveOf(project: Doc): Sourced<string> | null {
  const sections = [/objective/i, /\b(intent|goals?|purpose|aim)\b/i].flatMap((pattern) =>
    project.headings.filter(({ title }) => pattern.test(title)),
  )
  for (const { body } of [...sections, ...project.headings.slice(0, 1)]) {
    const value = body
      .map((block) => textOf(project, block).trim())
      .filter(Boolean)
      .join('\n\n')
    const first = body.find(({ type }) => type !== 'comment')
    if (first) return { value, source: sourceAt(project, first.start) }
  }
  return null
}

export const recordsOf = ({ evidence, decisions, humanInputs }: WorkspaceReading): WorkspaceRecord[] => [
  ...evidence,
  ...decisions,
  ...humanInputs,
]

/** The last reading serves again while it would be made from the same documents, with the same flaws. */
let last: { sources: unknown[]; workspace: Workspace } | null = null

/** Reads what a workspace's Markdown says. What is not understood goes to `reading.unread`. */
export async function readWorkspace(root: string): Promise<Workspace> {
  const unread: Problem[] = []
  const load = (file: string): Promise<Doc | null> => loadDoc(root, file, unread)
  const project = await load('PROJECT.md')
  const state = await load('STATE.md')
  const agents = await load('AGENTS.md')
  const report = (await load(REPORT_FILES[0])) ?? (await load(REPORT_FILES[1]))
  // `check` reports the spec's flaws, if a core file names it.
  const spec = await loadDoc(root, SPEC_FILE, [])
  const recordDocs = await loadRecordDocs(root, unread)
  const sources = [root, JSON.stringify(unread), project, state, agents, report, spec, ...recordDocs]
  if (last?.sources.length === sources.length && last.sources.every((each, at) => each === sources[at]))
    return last.workspace
  const requirements = readRequirements(state, project, unread)
  const { byId, duplicates, ...records } = readRecords(
    recordDocs,
    requirements.map(({ id }) => id),
  )
  for (const duplicate of duplicates) unread.push(duplicate)
  const reading: WorkspaceReading = {
    title: titleOf(root, project),
    objective: project && objectiveOf(project),
    phase: state && readPhase(state, unread),
    lastAppliedInput: state && readLastApplied(state),
    requirements,
    ...records,
    continuity: state
      ? readContinuity(state)
      : { owner: null, inFlight: null, attempts: null, statesSeen: null, effortLimit: null, ruledOut: [] },
    plan: readPlan(spec),
    humanRequest: state && readHumanRequest(state),
    report: report?.file ?? null,
    unread: distinct(unread),
  }
  last = {
    sources,
    workspace: { root, reading, recordsById: byId, docs: { project, state, agents, report, records: recordDocs } },
  }
  return last.workspace
}
