import { PART_CHARS } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import { app } from './state.svelte'

export const unreadable = ({ name }: File): BenchError =>
  new BenchError('input', `${name} cannot be read.`, 'Choose it again.')

export function base64Of(file: File, part: Blob = file): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '')
    reader.onerror = () => reject(unreadable(file))
    reader.readAsDataURL(part)
  })
}

/** How much of a file is held at a time: whole parts of an upload. */
const SLICE_BYTES = (PART_CHARS / 4) * 3 * 32

/** Sends a file of any size, and gives the name that it is kept under. It is dropped when `signal` aborts. */
export async function upload(file: File, signal: AbortSignal, onprogress: (share: number) => void): Promise<string> {
  const id = await app.call('workspace.upload', { base64: '' })
  // If this fails, the upload is dropped later all the same.
  const drop = (): void => void app.call('workspace.dropUpload', { upload: id }).catch(() => {})
  if (signal.aborted) drop()
  signal.addEventListener('abort', drop)
  for (let at = 0; at < file.size && !signal.aborted; at += SLICE_BYTES) {
    onprogress(at / file.size)
    await app.call('workspace.upload', { earlier: id, base64: await base64Of(file, file.slice(at, at + SLICE_BYTES)) })
  }
  onprogress(1)
  return id
}
