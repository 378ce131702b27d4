import type { Params, Results } from '../../../shared/api'
import { toFailure } from '../../../shared/errors'
import type { Run } from '../../../shared/model/run'
import { readRun } from '../../evidence/artifacts'
import { runsCsv } from '../../evidence/csv'
import type { Dossier } from '../../evidence/export/dossier'
import { signedEntries, verify } from '../../evidence/verify'
import { LedgerState } from '../../ledger/state'
import { writeAtomic } from '../../system/files'
import { writableInside } from '../../system/paths'
import type { Core } from '../core/core'
import { viewOf } from '../status/views'

type Format = Params<'evidence.export'>['format']

const FORMATS: Record<Format, { file: string; write(dossier: Dossier): Promise<string> }> = {
  html: {
    file: 'report.html',
    write: async (dossier) => (await import('../../evidence/export/report')).htmlReport(dossier),
  },
  csv: { file: 'readings.csv', write: async ({ runs }) => runsCsv(runs.toReversed()) },
  junit: {
    file: 'junit.xml',
    write: async (dossier) => (await import('../../evidence/export/junit')).junitReport(dossier),
  },
}

/** The runs come from the mirrors too, so that a reviewer's copy exports what the bench's would. */
async function dossierOf(core: Core): Promise<Dossier> {
  const { station, site, ledger } = core
  await Promise.all([core.current(), ledger.publish().catch(() => {})])
  const entries = await signedEntries(site)
  const state = new LedgerState()
  for (const entry of entries) state.apply(entry, entry.at)
  const runs: Run[] = []
  const unreadable: string[] = []
  for (const { run } of state.runs.toReversed()) {
    await readRun(site.root, state, run.id).then(
      (found) => runs.push(found),
      (error: unknown) => unreadable.push(toFailure(error).message),
    )
  }
  const [project, candidate] = [viewOf(core, 'project'), core.project.candidate?.hash ?? null]
  return {
    project,
    candidate,
    entries,
    runs,
    unreadable,
    verification: await verify(station, site),
    open: (source) => core.series.open(source),
    at: new Date().toISOString(),
  }
}

export async function exportEvidence(
  core: Core,
  { format }: Params<'evidence.export'>,
): Promise<Results['evidence.export']> {
  const dossier = await dossierOf(core)
  const { file, write } = FORMATS[format]
  const path = `outputs/export/${file}`
  await writeAtomic(await writableInside(core.site.root, path), await write(dossier))
  return { path, verified: dossier.verification.ok && dossier.unreadable.length === 0 }
}
