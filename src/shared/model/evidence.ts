// What the Evidence view asks for. It gets a page at a time, however many records there are.
import { z } from 'zod'
import type { RunSummary } from './run'
import type { Trends } from './trend'
import type { WorkspaceRecord } from './workspace'

const field = z.string().default('')

/** An empty field matches everything. */
const filter = z.object({
  text: field,
  kind: field,
  verdict: field,
  requirement: field,
  candidate: field,
  unit: field,
  lot: field,
})
export type Filter = z.infer<typeof filter>
export const NO_FILTER: Filter = filter.parse({})

/** `requirement` narrows the filter to those that bear on it. */
const selection = { filter: filter.optional(), requirement: z.string().optional() }

export const EVIDENCE_CALLS = {
  /** With `comparedWith`, only the records that have that file, or a file other than those that each run has. */
  'evidence.page': z.object({ ...selection, most: z.int().positive(), comparedWith: z.string().optional() }),
  'evidence.record': z.object({ id: z.string() }),
  /** Only the trend with this `key` comes with its points, or else the most telling one. With no key, all do. */
  'evidence.trends': z.object({ ...selection, key: z.string().optional() }),
  'evidence.runs': z.object({}),
}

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

export interface EvidencePage {
  /** Newest first: up to `most` runs, and as many of each kind of record. */
  entries: Entry[]
  /** How many match in all. */
  counts: Record<'all' | 'runs' | 'E' | 'D' | 'H', number>
  /** What each filter can be set to. Of very many units or candidates, these are the newest. */
  choices: Record<Exclude<keyof Filter, 'text'>, string[]>
  /** For each requirement, the newest E records that name it and that its row does not cite, oldest first. */
  namedIn: Record<string, { ids: string[]; older: number }>
}

export interface EvidenceResults {
  'evidence.page': EvidencePage
  /** `related` are the other records that it names. */
  'evidence.record': { record: WorkspaceRecord | null; run: RunSummary | null; related: string[] }
  'evidence.trends': Trends
  /** Newest first. */
  'evidence.runs': RunSummary[]
}
