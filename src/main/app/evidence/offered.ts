// The jobs on a file that is offered for import: an upload, or a path on this computer.
import { mkdir, open, rm, stat, writeFile } from 'node:fs/promises'
import path from 'node:path'
import type { Offer, Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { TableOptions, TablePage, TableReading } from '../../../shared/model/table'
import { type Bytes, bytesAt, partsOf } from '../../capture/table/bytes'
import { ifPresent } from '../../system/files'
import { inWorker } from '../../system/worker'
import { forgetUpload, receive } from '../core/uploads'

/** The latest reading of each upload: an import then need not read it again, and a newer preview ends an older. */
const latest = new WeakMap<Bytes, { key: string; reading: Promise<TableReading>; stop: AbortController }>()

function describe(name: string, bytes: Bytes, options: TableOptions): Promise<TableReading> {
  const key = JSON.stringify([
    name,
    bytes.size,
    Object.entries(options)
      .filter(([, value]) => value)
      .sort(),
  ])
  const last = latest.get(bytes)
  if (last?.key === key) return last.reading
  last?.stop.abort(new BenchError('stopped', 'It is being read with other options.', 'Wait for that reading.'))
  const stop = new AbortController()
  const reading = import('../../capture/table/read').then(
    async ({ readSamples }) => (await readSamples(name, bytes, options, { signal: stop.signal })).reading,
  )
  latest.set(bytes, { key, reading, stop })
  return reading
}

async function stampOf(file: string): Promise<string> {
  const entry = await ifPresent(stat(file))
  if (!entry?.isFile()) throw new BenchError('input', `There is no file ${file}.`, 'Name a CSV file.')
  return `${entry.size} ${entry.mtimeMs} ${entry.ino}`
}

/** An upload that came whole with its call is dropped after it. */
async function using<T>(offer: Offer, job: (bytes: Bytes) => Promise<T>): Promise<T> {
  if (offer.file) {
    const before = await stampOf(offer.file)
    const result = await job(await bytesAt(offer.file))
    if ((await stampOf(offer.file)) === before) return result
    const next = 'Wait until it is complete, or import a copy of it.'
    throw new BenchError('input', `${offer.name} changed while it was read.`, next)
  }
  const { id, file } = await receive({ earlier: offer.earlier, base64: offer.base64 ?? '' })
  try {
    return await job(file)
  } finally {
    if (!offer.earlier) await forgetUpload(id)
  }
}

async function copy(bytes: Bytes, target: string): Promise<void> {
  await mkdir(path.dirname(target), { recursive: true })
  const handle = await open(target, 'wx')
  try {
    await writeFile(handle, partsOf(bytes))
    await handle.datasync()
  } finally {
    await handle.close()
  }
}

export const { previewOffer, pageOfOffer, keepOffer } = inWorker({
  previewOffer: (offer: Offer) => using(offer, (bytes) => describe(offer.name, bytes, offer.options ?? {})),

  async pageOfOffer({ upload, options = {}, ...query }: Params<'evidence.previewRows'>): Promise<TablePage> {
    const { readPage } = await import('../../capture/table/page')
    return readPage((await receive({ earlier: upload, base64: '' })).file, options, query)
  },

  /** Reads it, and only then copies it to `target`, in a folder of its own. A failure leaves no folder. */
  async keepOffer(offer: Offer, target: string): Promise<TableReading> {
    try {
      const kept = await using(offer, async (bytes) => {
        const reading = await describe(offer.name, bytes, offer.options ?? {})
        await copy(bytes, target)
        return reading
      })
      if (offer.earlier) await forgetUpload(offer.earlier)
      return kept
    } catch (error) {
      await rm(path.dirname(target), { recursive: true, force: true })
      throw error
    }
  },
})
