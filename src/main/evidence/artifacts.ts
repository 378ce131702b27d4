import { stat } from 'node:fs/promises'
import { BenchError } from '../../shared/errors'
import type { CaptureRef, SeriesView } from '../../shared/model/capture'
import { isJudged, numberIn, type Run, type RunSummary } from '../../shared/model/run'
import type { Counts } from '../capture/stored'
import { hashContent } from '../system/content'
import type { HashedFile } from '../ledger/events'
import type { LedgerState } from '../ledger/state'
import { allSteps } from '../procedure/run-state'
import { readText, writeAtomic } from '../system/files'
import { resolveInside, writableInside } from '../system/paths'
import { inWorker } from '../system/worker'
import { readingsCsv, sweepCsvs } from './csv'
import { isAsSigned } from './signed-file'

export const runFolder = (id: string): string => `outputs/runs/${id}`
export const runFile = (id: string): string => `${runFolder(id)}/run.json`

/** Writes a file of a run, and gives its path from the workspace's root. */
export async function saveArtifact(root: string, run: string, name: string, data: string | Buffer): Promise<string> {
  const relative = `${runFolder(run)}/${name}`
  await writeAtomic(await writableInside(root, relative), data)
  return relative
}

const MAX_UNASKED_CSV_ROWS = 100_000
/** With more readings in one step than this, run.json is not indented, which would add half to its size. */
const MAX_INDENTED = 1000

/** Mends a capture that a kill left open, and gives all of it with the files that hold it. */
async function mendCapture(root: string, source: string): Promise<{ view: SeriesView; files: string[] }> {
  const { csvFileOf, repairCapture, summaryFileOf, writeCsv } = await import('../capture/files')
  const file = await resolveInside(root, source)
  if (!file) throw new Error(`${source} is missing.`)
  const series = await repairCapture(file)
  const { from, to, frames } = series.info()
  const tabled = frames <= MAX_UNASKED_CSV_ROWS
  if (tabled) await writeCsv(file, series)
  const files = [source, summaryFileOf(source), ...(tabled ? [csvFileOf(source)] : [])]
  return { view: await series.view(from, to, 1), files }
}

/** The same for a run's capture, of which only the counts are wanted. */
async function closeCapture(root: string, source: string): Promise<{ counts?: Counts; files: string[] }> {
  const { csvFileOf, repairCapture, savedCounts, summaryFileOf, writeCsv } = await import('../capture/files')
  const file = await resolveInside(root, source)
  // A kill or a full disk can come before the first byte of it.
  if (!file || (await stat(file)).size === 0) return { files: [] }
  const counts = (await savedCounts(file)) ?? (await repairCapture(file)).counts
  if (counts.frames > MAX_UNASKED_CSV_ROWS) return { counts, files: [source, summaryFileOf(source)] }
  await writeCsv(file, await repairCapture(file))
  return { counts, files: [source, csvFileOf(source), summaryFileOf(source)] }
}

/** Brings a capture's counts up to date, and gives its files. */
export async function finishCapture(root: string, capture: CaptureRef): Promise<string[]> {
  const { counts, files } = await worker.closeCapture(root, capture.source)
  Object.assign(capture, counts)
  return files
}

/** Saves a run's tables and the run itself, and names them in it. */
export async function saveRunFiles(root: string, run: Run): Promise<void> {
  for (const [step, { attempts }] of allSteps(run).entries()) {
    for (const [number, attempt] of attempts.entries()) {
      for (const capture of attempt.captures) attempt.artifacts.push(...(await finishCapture(root, capture)))
      for (const [table, csv] of sweepCsvs(attempt).entries()) {
        const name = `step-${numberIn(run, step)}${number ? `-attempt-${number + 1}` : ''}-sweep${table ? `-${table + 1}` : ''}.csv`
        attempt.artifacts.push(await saveArtifact(root, run.id, name, csv))
      }
      // A record that could not be written is tried again.
      attempt.artifacts = [...new Set(attempt.artifacts)]
    }
  }
  run.artifacts = [await saveArtifact(root, run.id, 'readings.csv', readingsCsv(run)), runFile(run.id)]
  const isLong = allSteps(run).some(({ attempts }) => attempts.some((each) => each.measurements.length > MAX_INDENTED))
  await saveArtifact(root, run.id, 'run.json', `${JSON.stringify({ ...run, status: 'ended' }, null, isLong ? 0 : 1)}\n`)
}

export function filesOf(run: Run): string[] {
  const ofSteps = allSteps(run).flatMap(({ attempts }) => attempts.flatMap(({ artifacts }) => artifacts))
  // Several steps may share a console's log.
  return [...new Set([...run.artifacts, ...ofSteps])]
}

async function hashEach(root: string, paths: string[]): Promise<HashedFile[]> {
  const hashed: HashedFile[] = []
  for (const path of paths) {
    const file = await resolveInside(root, path)
    if (file) hashed.push({ path, sha256: await hashContent(file) })
  }
  return hashed
}

/** What the ledger says of a run. */
export interface SignedRun {
  summary: RunSummary
  sha256: string | undefined
}

export function signedRun({ evidence }: LedgerState, summary: RunSummary): SignedRun {
  const signed = evidence.get(summary.evidence[0] ?? '')?.artifacts.find(({ path }) => path === runFile(summary.id))
  return { summary, sha256: signed?.sha256 }
}

export async function loadRun(root: string, { summary, sha256 }: SignedRun): Promise<Run> {
  const name = runFile(summary.id)
  const file = await resolveInside(root, name)
  const text = file && (await isAsSigned(file, sha256)) ? await readText(file) : null
  if (text === null)
    throw new BenchError('ledger', `${name} is missing, or has changed since it was signed.`, 'Restore it.')
  const run = { ...(JSON.parse(text) as Run), ...summary }
  const readings = allSteps(run).flatMap(({ attempts }) => attempts.flatMap(({ measurements }) => measurements))
  for (const reading of readings) reading.judged = isJudged(reading)
  return run
}

const worker = inWorker({ closeCapture, gatherCapture: mendCapture, hashFiles: hashEach, readSignedRun: loadRun })
export const { gatherCapture, hashFiles, readSignedRun } = worker

/** A past run, but only as it was signed. */
export async function readRun(root: string, state: LedgerState, id: string): Promise<Run> {
  const summary = state.runs.find(({ run }) => run.id === id)?.run
  if (!summary) throw new BenchError('input', `The ledger has no run ${id}.`, 'Pick one from the list of runs.')
  return readSignedRun(root, signedRun(state, summary))
}
