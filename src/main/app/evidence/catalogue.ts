// The worker's own list of the signed runs and the records. Only the runs that it lacks cross from the main thread.
import { randomUUID } from 'node:crypto'
import { type SignedRun, signedRun } from '../../evidence/artifacts'
import { entriesOf } from '../../evidence/entries'
import type { Entry } from '../../../shared/model/evidence'
import type { Site } from '../../station/station'
import { rememberSame } from '../../system/memo'
import { withKept } from '../../workspace/markdown/full-files'
import { readWorkspace, recordsOf, type Workspace } from '../../workspace/read'
import type { Core } from '../core/core'

const RUNS_AT_ONCE = 500

/** `history` stays the same for as long as runs are only added. */
type Source = { site: Site; history: string; count: number }
type Fetch = (from: number) => SignedRun[] | Promise<SignedRun[]>

/** The arguments by which a job of the worker opens the catalogue. */
export type Opening = [source: Source, fetch: Fetch]

export interface Catalogue {
  site: Site
  workspace: Workspace
  /** In the ledger's order. */
  runs: SignedRun[]
  /** Newest first. */
  entries: Entry[]
}

/** When the history is put in order again, each of its runs is a new object. */
const histories = new WeakMap<object, string>()

export function openingOf({ site, ledger: { state } }: Core): Opening {
  const runs = [...state.runs]
  const history = histories.get(runs[0] ?? state) ?? randomUUID()
  histories.set(runs[0] ?? state, history)
  const fetch: Fetch = (from) => runs.slice(from, from + RUNS_AT_ONCE).map(({ run }) => signedRun(state, run))
  return [{ site, history, count: runs.length }, fetch]
}

let known: { history: string; runs: SignedRun[] } | null = null

const entriesIn = rememberSame(({ reading }: Workspace, runs: SignedRun[]) =>
  entriesOf(reading.requirements, runs.map(({ summary }) => summary).reverse(), recordsOf(reading)),
)

export async function openCatalogue(...[{ site, history, count }, fetch]: Opening): Promise<Catalogue> {
  let runs = known?.history === history ? known.runs : []
  while (runs.length < count) runs = runs.concat(await fetch(runs.length))
  known = { history, runs }
  return withKept(site, async () => {
    const workspace = await readWorkspace(site.root)
    return { site, workspace, runs, entries: entriesIn(workspace, runs) }
  })
}
