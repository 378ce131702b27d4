// Reads and verifies the evidence once, for all the files of an export.
import PQueue from 'p-queue'
import { toFailure } from '../../../shared/errors'
import type { Scope } from '../../../shared/model/export'
import type { ProjectState } from '../../../shared/model/project'
import type { Run, RunSummary } from '../../../shared/model/run'
import type { Entry } from '../../ledger/events'
import { type History, isFileRemoved, isTextRemoved } from '../../ledger/history'
import type { Site } from '../../station/station'
import { readWorkspace } from '../../workspace/read'
import { loadRun, runFile, signedRun } from '../artifacts'
import { analyseLoaded } from '../lots/lot'
import { readLedgers } from '../read-history'
import { runsOf } from '../requirements'
import { entriesOf, verifyLedgers } from '../verify'
import type { Dossier } from './dossier'
import { type OtherRecord, otherRecord } from './records'
import { select } from './scope'

const READ_AT_ONCE = 16

/** What cannot be read from the disk. */
export interface Subject {
  site: Site
  fingerprint: string
  project: ProjectState
  candidate: string | null
}

/** Each as it was signed. The first release signed only a hash, so its records are read where they are still intact. */
async function otherRecords(
  root: string,
  entries: Entry[],
  history: History,
  placed: Map<string, string>,
): Promise<OtherRecord[]> {
  const ofRuns = new Set(entries.flatMap((entry) => (entry.type === 'run-end' ? entry.run.evidence : [])))
  const others = entries
    .filter((entry) => entry.type === 'evidence')
    .filter(({ record, hash }) => {
      const signed = history.records.get(hash)
      return !ofRuns.has(record) && !(signed && isTextRemoved(signed))
    })
  const written = others.every(({ text }) => text) ? [] : (await readWorkspace(root)).reading.evidence
  return others.toReversed().flatMap((entry) => {
    const text = entry.text ?? written.find(({ id }) => id === placed.get(entry.hash))?.text
    return text === undefined ? [] : otherRecord(entry, text)
  })
}

/** The runs come from the mirrors too, so that a reviewer's copy exports what the bench's would. */
export async function gather(subject: Subject, open: Dossier['open']): Promise<(scope: Scope) => Promise<Dossier>> {
  const { site, fingerprint, project, candidate } = subject
  const ledgers = await readLedgers(fingerprint, site, true)
  const { history } = ledgers
  const { verification, placed } = await verifyLedgers(fingerprint, site, ledgers)
  const state = history.state(placed, true)
  const entries = entriesOf(ledgers)
    .map((entry) => history.renamed(entry, placed))
    .sort((a, b) => (a.at < b.at ? -1 : Number(a.at > b.at)))
  const records = await otherRecords(site.root, entries, history, placed)
  const whole = { runs: state.runs.map(({ run }) => run).reverse(), records, project, candidate }
  // The verification's notes name these runs, with their verdicts.
  const removed = new Set(
    [...history.records.values()].flatMap((record) =>
      record.run && isFileRemoved(record, runFile(record.run.id)) ? record.run.id : [],
    ),
  )
  const signers = new Map(
    [history.own, ...history.others].flatMap(({ key, entries: own }) => own.map(({ hash }) => [hash, key] as const)),
  )
  const stations = new Map(
    entries.flatMap((entry) => (entry.type === 'evidence' ? [[entry.record, signers.get(entry.hash)] as const] : [])),
  )

  const queue = new PQueue({ concurrency: READ_AT_ONCE })
  const loaded = new Map<string, Promise<Run | string | null>>()
  /** Gives the run, or why it cannot be read. */
  const load = (summary: RunSummary): Promise<Run | string | null> => {
    const found =
      loaded.get(summary.id) ??
      queue
        .add(() => loadRun(site.root, signedRun(state, summary)))
        .catch((error: unknown) => (removed.has(summary.id) ? null : toFailure(error).message))
    loaded.set(summary.id, found)
    return found
  }
  const at = new Date().toISOString()

  return async (scope) => {
    const selection = select(scope, whole)
    const found = await Promise.all(selection.runs.map(load))
    const runs = found.filter((each) => typeof each === 'object' && each !== null)
    return {
      ...selection,
      scope,
      project,
      candidate,
      entries,
      verification,
      runs,
      lot: scope.of === 'lot' ? analyseLoaded(scope.name, runsOf(state), runs) : null,
      unreadable: found.filter((each) => typeof each === 'string'),
      altered: new Set(verification.problems.map(({ file }) => file)),
      stationOf: (record) => stations.get(record) ?? 'unknown',
      open,
      at,
    }
  }
}
