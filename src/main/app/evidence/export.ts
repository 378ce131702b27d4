import { readFile } from 'node:fs/promises'
import path from 'node:path'
import type { Params, Parcel } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { Exported } from '../../../shared/model/export'
import { FORMATS } from '../../evidence/export/formats'
import { gather, type Subject } from '../../evidence/export/gather'
import { folderOf } from '../../evidence/export/scope'
import type { Site } from '../../station/station'
import { writeAtomic } from '../../system/files'
import { HeldError } from '../../system/held'
import { resolveInside, writableInside } from '../../system/paths'
import { inWorker } from '../../system/worker'
import type { Core } from '../core/core'
import { toParcel } from '../core/parcels'
import { openSeries } from '../core/series'
import { projectView } from '../status/views'

/** Where an export goes while it waits to be copied, if the workspace cannot be written. */
const spareOf = ({ store }: Site): string => path.join(store, 'export')

async function writeFiles(subject: Subject, params: Params<'evidence.export'>): Promise<Exported> {
  const { site } = subject
  const { scope = { of: 'counted' }, forCopy } = params
  const dossierOf = await gather(subject, (source) => openSeries(site.root, source))
  const folder = folderOf(scope)
  const exported: Exported = { path: folder, files: [], inStation: false, verified: true }

  async function save(relative: string, text: string): Promise<string> {
    const file = exported.inStation ? path.join(spareOf(site), relative) : await writableInside(site.root, relative)
    try {
      await writeAtomic(file, text)
      return file
    } catch (error) {
      const held = error instanceof HeldError
      if (!held && !(error instanceof Error && 'syscall' in error)) throw error
      if (forCopy && !exported.inStation) {
        exported.inStation = true
        // All of an export is in one place.
        for (const each of exported.files) each.file = await save(each.path, await readFile(each.file, 'utf8'))
        return save(relative, text)
      }
      if (held) throw new BenchError('input', error.message, error.next)
      const next = forCopy ? 'Check the disk.' : 'Export elsewhere with --out.'
      throw new BenchError('input', `${file} cannot be written. The folder may be read-only, or the disk full.`, next)
    }
  }

  for (const format of new Set([params.format].flat())) {
    const { name, usually, write } = FORMATS[format]
    const dossier = await dossierOf(scope.of === 'counted' ? (usually ?? scope) : scope)
    const written = await write(dossier)
    for await (const each of typeof written === 'string' ? [{ name: '', text: written }] : written) {
      const relative = path.posix.join(folder, name, each.name)
      exported.files.push({ format, path: relative, file: await save(relative, each.text) })
    }
    exported.verified &&= dossier.verification.ok && dossier.unreadable.length === 0
  }
  return { ...exported, path: exported.files[0]?.path ?? folder }
}

async function readExported(site: Site, params: Params<'evidence.download'>): Promise<Parcel<{ text: string }>> {
  const isExport = path.posix.normalize(params.path.replaceAll('\\', '/')).startsWith('outputs/export/')
  const file = isExport && (await resolveInside(params.inStation ? spareOf(site) : site.root, params.path))
  if (!file) throw new BenchError('input', `There is no export ${params.path}.`, 'Export it again.')
  return toParcel({ text: await readFile(file, 'utf8') })
}

const worker = inWorker({ writeExport: writeFiles, downloadExport: readExported })
export const { downloadExport } = worker

export async function exportEvidence(core: Core, params: Params<'evidence.export'>): Promise<Exported> {
  const { station, site, ledger } = core
  // A mirror that cannot be written is reported by the verification.
  await Promise.all([core.current(), ledger.publish().catch(() => {})])
  const [project, candidate] = [projectView(core), core.project.candidate?.hash ?? null]
  return worker.writeExport({ site, fingerprint: station.key.public.fingerprint, project, candidate }, params)
}
