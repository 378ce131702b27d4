// A file that the console sends in parts is gathered in a temporary file, in the worker.
import { randomUUID } from 'node:crypto'
import type { Upload } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { requireTableSize } from '../../../shared/model/table'
import { Scratch } from '../../capture/scratch'
import { inWorker } from '../../system/worker'

/** What a client has left unused is dropped after this long. */
const KEPT_MS = 3_600_000

const kept = new Map<string, { file: Scratch; timer: NodeJS.Timeout }>()

/** For a job. */
export async function forgetUpload(id: string): Promise<null> {
  const found = kept.get(id)
  kept.delete(id)
  clearTimeout(found?.timer)
  await found?.file.discard()
  return null
}

/** For a job. Adds a part to the parts before it. */
export async function receive({ earlier, base64 }: Upload): Promise<{ id: string; file: Scratch }> {
  const id = earlier ?? randomUUID()
  if (!earlier)
    kept.set(id, { file: await Scratch.open(), timer: setTimeout(() => void forgetUpload(id), KEPT_MS).unref() })
  const found = kept.get(id)
  if (!found) throw new BenchError('input', 'That file is no longer kept.', 'Choose it again.')
  found.timer.refresh()
  const part = Buffer.from(base64, 'base64')
  requireTableSize('The file', found.file.size + part.length)
  await found.file.append([part])
  return { id, file: found.file }
}

export const { keepUpload, dropUpload } = inWorker({
  keepUpload: async (upload: Upload) => (await receive(upload)).id,
  dropUpload: forgetUpload,
})
