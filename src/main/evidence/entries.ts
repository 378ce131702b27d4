// The records and the runs as one list, and the filters on it.
import type { Entry, Filter } from '../../shared/model/evidence'
import type { RunSummary } from '../../shared/model/run'
import type { Requirement, WorkspaceRecord } from '../../shared/model/workspace'
import { contentOf, verdictOf } from '../../shared/record-content'
import { rememberLast } from '../system/memo'

/** The kinds of record, and the words that a record's own Kind field has for each. */
const KINDS = Object.entries({
  Imported: /^human report \(imported/i,
  Simulation: /simulat|rehears/i,
  'Human report': /human|operator/i,
  Measurement: /measure|physical|bench/i,
})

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
  const found = said ?? (record.id.startsWith('E') ? verdictOf(contentOf(record.text)) : null)
  return found === null || found === 'recorded' ? '' : found
}

/** A record is the same object for as long as its file is unchanged, so its entry is made again only when it must be. */
const made = new WeakMap<WorkspaceRecord, { entry: Entry; under: string[][] }>()

const namesOf = rememberLast((names: string[][]) => names)

/** Newest first, as the runs are given. */
export function entriesOf(stated: Requirement[], all: RunSummary[], records: WorkspaceRecord[]): Entry[] {
  const runs = new Map<string, RunSummary>()
  for (const run of all) for (const id of run.evidence) runs.set(id, run)
  const names = stated.map(({ id, tests, evidence }) => ({ id, own: [id, ...tests], cited: new Set(evidence) }))
  const cited = new Set(stated.flatMap(({ evidence }) => evidence))
  const under = namesOf(names.map(({ own }) => own))
  const recorded = records.map((record): Entry => {
    const { id } = record
    const run = runs.get(id) ?? null
    const known = made.get(record)
    if (known?.entry.run === run && known.under === under && !cited.has(id)) return known.entry
    const bearing = names.filter(
      (each) => each.cited.has(id) || each.own.some((name) => record.mentions.includes(name)),
    )
    const [kind, verdict] = [kindOf(record, run), run?.verdict ?? statedVerdict(record)]
    const entry = { id, record, run, kind, verdict, requirements: bearing.map((each) => each.id) }
    if (!cited.has(id)) made.set(record, { entry, under })
    return entry
  })
  const listed = new Set(recorded.map(({ run }) => run))
  const bare = all
    .filter((run) => !listed.has(run))
    .map((run): Entry => {
      const kind = run.simulated ? 'Simulation' : 'Measurement'
      return { id: run.id, record: null, run, kind, verdict: run.verdict ?? '', requirements: [] }
    })
  return [...bare, ...recorded.toReversed()]
}

/** The entries that match a filter, and bear on a requirement if one is given. */
export function select(
  entries: Entry[],
  { filter = {}, requirement }: { filter?: Partial<Filter>; requirement?: string },
): Entry[] {
  if (!requirement && !Object.values(filter).some(Boolean)) return entries
  const words = filter.text?.toLowerCase().split(/\s+/).filter(Boolean) ?? []
  const is = (wanted: string | undefined, found: string | null | undefined): boolean => !wanted || wanted === found
  const says = ({ record, run, verdict }: Entry): boolean => {
    const text = [record?.text, run?.id, run?.procedure, run?.serial, run?.lot, verdict].join(' ').toLowerCase()
    return words.every((word) => text.includes(word))
  }
  return entries.filter(
    (entry) =>
      is(filter.kind, entry.kind) &&
      is(filter.verdict, entry.verdict) &&
      [filter.requirement, requirement].every((id) => !id || entry.requirements.includes(id)) &&
      is(filter.candidate, entry.run?.candidate) &&
      is(filter.unit, entry.run?.serial) &&
      is(filter.lot, entry.run?.lot) &&
      (words.length === 0 || says(entry)),
  )
}
