import { stat } from 'node:fs/promises'
import { BenchError } from '../../shared/errors'
import type { CaptureRef } from '../../shared/model/capture'
import type { Run } from '../../shared/model/run'
import { hashContent } from '../system/content'
import type { HashedFile } from '../ledger/events'
import type { LedgerState } from '../ledger/state'
import { allSteps } from '../procedure/run-state'
import { readText, writeAtomic } from '../system/files'
import { resolveInside, writableInside } from '../system/paths'
import { readingsCsv, sweepCsvs } from './csv'

export const runFolder = (id: string): string => `outputs/runs/${id}`
export const runFile = (id: string): string => `${runFolder(id)}/run.json`

/** Writes a file of a run, and gives its path from the workspace's root. */
export async function saveArtifact(root: string, run: string, name: string, data: string | Buffer): Promise<string> {
  const relative = `${runFolder(run)}/${name}`
  await writeAtomic(await writableInside(root, relative), data)
  return relative
}

export const MAX_UNASKED_CSV_ROWS = 100_000

/** Mends a capture that a kill left open, brings its counts up to date, and gives its files. */
export async function finishCapture(root: string, capture: CaptureRef): Promise<string[]> {
  const { csvFileOf, repairCapture, savedCounts, summaryFileOf, writeCsv } = await import('../capture/files')
  const { source } = capture
  const file = await resolveInside(root, source)
  // A kill or a full disk can come before the first byte of it.
  if (!file || (await stat(file)).size === 0) return []
  Object.assign(capture, (await savedCounts(file)) ?? (await repairCapture(file)).counts)
  if (capture.frames > MAX_UNASKED_CSV_ROWS) return [source, summaryFileOf(source)]
  await writeCsv(file, await repairCapture(file))
  return [source, csvFileOf(source), summaryFileOf(source)]
}

/** Saves a run's tables and the run itself, and names them in it. */
export async function saveRunFiles(root: string, run: Run): Promise<void> {
  for (const [step, { attempts }] of allSteps(run).entries()) {
    for (const [number, attempt] of attempts.entries()) {
      for (const capture of attempt.captures) attempt.artifacts.push(...(await finishCapture(root, capture)))
      for (const [table, csv] of sweepCsvs(attempt).entries()) {
        const name = `step-${step + 1}${number ? `-attempt-${number + 1}` : ''}-sweep${table ? `-${table + 1}` : ''}.csv`
        attempt.artifacts.push(await saveArtifact(root, run.id, name, csv))
      }
      // A record that could not be written is tried again.
      attempt.artifacts = [...new Set(attempt.artifacts)]
    }
  }
  run.artifacts = [await saveArtifact(root, run.id, 'readings.csv', readingsCsv(run)), runFile(run.id)]
  await saveArtifact(root, run.id, 'run.json', `${JSON.stringify({ ...run, status: 'ended' }, null, 1)}\n`)
}

export function filesOf(run: Run): string[] {
  return [...run.artifacts, ...allSteps(run).flatMap(({ attempts }) => attempts.flatMap(({ artifacts }) => artifacts))]
}

export async function hashFiles(root: string, paths: string[]): Promise<HashedFile[]> {
  const hashed: HashedFile[] = []
  for (const path of paths) {
    const file = await resolveInside(root, path)
    if (file) hashed.push({ path, sha256: await hashContent(file) })
  }
  return hashed
}

/** A past run, but only as it was signed. */
export async function readRun(root: string, state: LedgerState, id: string): Promise<Run> {
  const summary = state.runs.find(({ run }) => run.id === id)?.run
  if (!summary) throw new BenchError('input', `The ledger has no run ${id}.`, 'Pick one from the list of runs.')
  const signed = state.evidence.get(summary.evidence[0] ?? '')?.artifacts.find(({ path }) => path === runFile(id))
  const file = await resolveInside(root, runFile(id))
  const text = file && signed?.sha256 === (await hashContent(file)) ? await readText(file) : null
  if (text === null) {
    throw new BenchError('ledger', `${runFile(id)} is missing, or has changed since it was signed.`, 'Restore it.')
  }
  return { ...(JSON.parse(text) as Run), ...summary }
}
