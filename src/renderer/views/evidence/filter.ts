import type { ProjectState } from '../../../shared/model/project'
import type { RunSummary } from '../../../shared/model/run'
import type { WorkspaceRecord } from '../../../shared/model/workspace'
import { contentOf, verdictOf } from '../../../shared/record-content'

/** An empty field matches everything. */
export type Filter = Record<'text' | 'kind' | 'verdict' | 'requirement' | 'candidate' | 'unit' | 'lot', string>

export const NO_FILTER: Filter = { text: '', kind: '', verdict: '', requirement: '', candidate: '', unit: '', lot: '' }

/** The kinds of record, and the words that a record's own Kind field has for each. */
const KINDS = Object.entries({
  Imported: /^human report \(imported/i,
  Simulation: /simulat|rehears/i,
  'Human report': /human|operator/i,
  Measurement: /measure|physical|bench/i,
})

/** A record with its run, or a run that has no record. */
export interface Entry {
  id: string
  record: WorkspaceRecord | null
  run: RunSummary | null
  kind: string
  /** A run's verdict comes from the ledger. Any other is what the record itself states. */
  verdict: string
  requirements: string[]
}

const fieldOf = (record: WorkspaceRecord, label: RegExp): string =>
  Object.entries(record.fields).find(([each]) => label.test(each))?.[1] ?? ''

function kindOf(record: WorkspaceRecord, run: RunSummary | null): string {
  if (run?.simulated) return 'Simulation'
  if (!record.id.startsWith('E')) return record.id.startsWith('D') ? 'Decision' : 'Human input'
  return KINDS.find(([, words]) => words.test(fieldOf(record, /^kind/i)))?.[0] ?? 'Other evidence'
}

/** The verdict that its Result begins with, or else the one that a recording's table or a lease's results come to. */
function statedVerdict(record: WorkspaceRecord): string {
  const said = /^\W*(PASS|FAIL|INCONCLUSIVE)/.exec(fieldOf(record, /^result/i))?.[1]
  const found = said ?? verdictOf(contentOf(record.text))
  return found === null || found === 'recorded' ? '' : found
}

/** Newest first. */
export function entriesOf(project: ProjectState, records: WorkspaceRecord[]): Entry[] {
  const runs = new Map(project.runs.flatMap((run) => run.evidence.map((id) => [id, run] as const)))
  const recorded = records.map((record): Entry => {
    const { id, mentions } = record
    const run = runs.get(id) ?? null
    const bearing = project.requirements.filter(
      (each) => each.evidence.includes(id) || [each.id, ...each.tests].some((named) => mentions.includes(named)),
    )
    const requirements = bearing.map((each) => each.id)
    return { id, record, run, kind: kindOf(record, run), verdict: run?.verdict ?? statedVerdict(record), requirements }
  })
  const listed = new Set(recorded.map(({ run }) => run))
  const bare = project.runs
    .filter((run) => !listed.has(run))
    .map((run): Entry => {
      const kind = run.simulated ? 'Simulation' : 'Measurement'
      return { id: run.id, record: null, run, kind, verdict: run.verdict ?? '', requirements: [] }
    })
  return [...bare, ...recorded.toReversed()]
}

export function matches({ record, run, kind, verdict, requirements }: Entry, filter: Filter): boolean {
  const is = (wanted: string, ...found: (string | null | undefined)[]): boolean => !wanted || found.includes(wanted)
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean)
  const text = words.length
    ? [record?.text, run?.id, run?.procedure, run?.serial, run?.lot, verdict].join(' ').toLowerCase()
    : ''
  return (
    is(filter.kind, kind) &&
    is(filter.verdict, verdict) &&
    is(filter.requirement, ...requirements) &&
    is(filter.candidate, run?.candidate) &&
    is(filter.unit, run?.serial) &&
    is(filter.lot, run?.lot) &&
    words.every((word) => text.includes(word))
  )
}
