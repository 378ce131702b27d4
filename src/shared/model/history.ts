import { z } from 'zod'
import type { Source } from '../errors'
import { line } from './line'
import type { Verdict } from './run'

export const HISTORY_CALLS = {
  'history.merge': z.strictObject({ operator: line }),
  /** `missing` is as `ledger.verify` showed it. Nothing else is signed for. */
  'history.remove': z.strictObject({
    operator: line,
    reason: z.string().trim().min(1, 'must not be empty').max(10_000),
    missing: z.array(z.object({ entry: z.string(), text: z.boolean(), files: z.array(z.string()) })).min(1),
  }),
}

/** Another ledger of the workspace: that of another station, or of another folder on this one. */
export interface OtherLedger {
  key: string
  runs: number
  /** How many of its runs on hardware did not pass. */
  notPassed: number
  /** `counts` in full, or only by its bad news: until a merge if it is `unmerged`, and for good if it is `damaged`. */
  standing: 'counts' | 'unmerged' | 'damaged'
}

export interface HistoryView {
  /** Why a merge is due. Empty when none is. */
  due: string[]
  others: OtherLedger[]
}

/** Signed evidence that the workspace does not hold. */
export interface Missing {
  /** The hash of the entry that signed it. */
  entry: string
  id: string
  /** Whether the record itself is missing. */
  text: boolean
  files: string[]
  run: { id: string; verdict: Verdict | null; simulated: boolean } | null
  /** Whether a merge can bring all of it back. */
  restorable: boolean
  /** What signing for its removal does to the results. */
  effect: string
}

export interface MergeResult {
  /** Whether anything was written. */
  changed: boolean
  /** The keys whose results count from now on. */
  keys: string[]
  renumbered: { from: string; to: string }[]
  /** The records and files that were brought back. */
  restored: string[]
  /** The files that were rewritten. */
  settled: string[]
  /** What is left for a person to settle. */
  conflicts: (Source & { message: string })[]
}

export interface HistoryResults {
  'history.merge': MergeResult
  /** `record` is the H record that tells of it. */
  'history.remove': { removed: string[]; record: string }
}

export function describeMissing({ id, text, files, run, restorable, effect }: Missing): string {
  const kind = run ? ` (${run.verdict ?? 'unfinished'}${run.simulated ? ' in simulation' : ''})` : ''
  const what = [...(text ? ['the record'] : []), ...(files.length ? [`${files.length} of its files`] : [])]
  return `${id}${kind} lacks ${what.join(' and ')}${restorable ? ', which a merge could bring back' : ''}. ${effect}`
}
