import type { Params, Results } from '../../../shared/api'
import { toFailure } from '../../../shared/errors'
import type { ProjectState } from '../../../shared/model/project'
import type { Run } from '../../../shared/model/run'
import { readRun, runFile } from '../../evidence/artifacts'
import { runsCsv } from '../../evidence/csv'
import type { Dossier } from '../../evidence/export/dossier'
import { readLedgers } from '../../evidence/read-history'
import { entriesOf, verifyLedgers } from '../../evidence/verify'
import { isFileRemoved } from '../../ledger/history'
import type { Site } from '../../station/station'
import { writeAtomic } from '../../system/files'
import { writableInside } from '../../system/paths'
import { inWorker } from '../../system/worker'
import { readWorkspace } from '../../workspace/read'
import type { Core } from '../core/core'
import { openSeries } from '../core/series'
import { projectView } from '../status/views'

type Format = Params<'evidence.export'>['format']

export const FORMATS: Record<Format, { file: string; write(dossier: Dossier): Promise<string> }> = {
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

/** What the worker cannot read from the disk. */
interface Subject {
  site: Site
  fingerprint: string
  project: ProjectState
  candidate: string | null
}

/** The runs come from the mirrors too, so that a reviewer's copy exports what the bench's would. */
async function dossierOf({ site, fingerprint, project, candidate }: Subject): Promise<Dossier> {
  const ledgers = await readLedgers(fingerprint, site, true)
  const { history } = ledgers
  const { verification, placed } = await verifyLedgers(fingerprint, site, ledgers)
  const state = history.state(placed, true)
  const entries = entriesOf(ledgers)
    .map((entry) => history.renamed(entry, placed))
    .sort((a, b) => a.at.localeCompare(b.at))
  // The verification's notes name these runs, with their verdicts.
  const removed = [...history.records.values()].flatMap((record) =>
    record.run && isFileRemoved(record, runFile(record.run.id)) ? record.run.id : [],
  )
  const runs: Run[] = []
  const unreadable: string[] = []
  for (const { run } of state.runs.toReversed()) {
    await readRun(site.root, state, run.id).then(
      (found) => runs.push(found),
      (error: unknown) => removed.includes(run.id) || unreadable.push(toFailure(error).message),
    )
  }
  return {
    project,
    evidence: (await readWorkspace(site.root)).reading.evidence,
    candidate,
    entries,
    runs,
    unreadable,
    verification,
    open: (source) => openSeries(site.root, source),
    at: new Date().toISOString(),
  }
}

const { writeExport } = inWorker({
  async writeExport(subject: Subject, format: Format): Promise<Results['evidence.export']> {
    const dossier = await dossierOf(subject)
    const { file, write } = FORMATS[format]
    const path = `outputs/export/${file}`
    await writeAtomic(await writableInside(subject.site.root, path), await write(dossier))
    return { path, verified: dossier.verification.ok && dossier.unreadable.length === 0 }
  },
})

export async function exportEvidence(
  core: Core,
  { format }: Params<'evidence.export'>,
): Promise<Results['evidence.export']> {
  const { station, site, ledger } = core
  // A mirror that cannot be written is reported by the verification.
  await Promise.all([core.current(), ledger.publish().catch(() => {})])
  const [project, candidate] = [projectView(core), core.project.candidate?.hash ?? null]
  return writeExport({ site, fingerprint: station.key.public.fingerprint, project, candidate }, format)
}
