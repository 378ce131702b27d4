import { stat } from 'node:fs/promises'
import path from 'node:path'
import { MAX_PHOTO_BYTES, type WorkspaceFile } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { Site } from '../../station/station'
import { isBinary } from '../../system/content'
import { resolveInside } from '../../system/paths'
import { inWorker } from '../../system/worker'
import type { Candidate } from '../../workspace/candidate/candidate'
import { diffSince } from '../../workspace/candidate/snapshots'
import { toParcel } from '../core/parcels'
import { readBytes } from '../../system/files'

const IMAGES = new Map(Object.entries({ png: 'png', jpg: 'jpeg', jpeg: 'jpeg', webp: 'webp', gif: 'gif', bmp: 'bmp' }))

async function contentOf(root: string, relative: string): Promise<WorkspaceFile> {
  const file = await resolveInside(root, relative)
  const entry = file === null ? null : await stat(file)
  if (file === null || !entry?.isFile())
    throw new BenchError('input', `There is no file ${relative}.`, 'Correct the link.')
  const elsewhere = 'Open it in another program.'
  if (entry.size > MAX_PHOTO_BYTES) throw new BenchError('input', `${relative} is over 20 MB.`, elsewhere)
  const bytes = await readBytes(file)
  const image = IMAGES.get(path.extname(file).slice(1).toLowerCase())
  if (image) return { kind: 'image', path: relative, type: `image/${image}`, base64: bytes.toString('base64') }
  if (isBinary(bytes)) throw new BenchError('input', `${relative} is not text.`, elsewhere)
  return { kind: 'text', path: relative, text: new TextDecoder().decode(bytes) }
}

/** A workspace's file, or what has changed in it since an approval, for the console to show. */
export const { readWorkspaceFile, diffFile } = inWorker({
  readWorkspaceFile: async (root: string, relative: string) => toParcel(await contentOf(root, relative)),
  diffFile: async (site: Site, previous: string | null, candidate: Candidate, name: string) =>
    toParcel(await diffSince(site, previous, candidate, name)),
})
