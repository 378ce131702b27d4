import { MAX_PHOTO_BYTES, type Photo } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { photoTypeOf, SIGNATURE_BYTES } from '../../../shared/photo'
import { base64Of, unreadable } from '../../core/files'

const MAX_PHOTOS = 4

async function readPhoto(file: File): Promise<Photo> {
  const start = await file
    .slice(0, SIGNATURE_BYTES)
    .arrayBuffer()
    .catch(() => Promise.reject(unreadable(file)))
  const type = photoTypeOf(new Uint8Array(start))
  if (!type) throw new BenchError('input', `${file.name} is not a PNG, JPEG or WebP image.`, 'Choose another photo.')
  if (file.size > MAX_PHOTO_BYTES)
    throw new BenchError('input', `${file.name} is over 20 MB.`, 'Choose a smaller photo.')
  return { type, base64: await base64Of(file) }
}

export async function readPhotos(files: File[]): Promise<Photo[] | undefined> {
  if (files.length > MAX_PHOTOS)
    throw new BenchError('input', `A step takes ${MAX_PHOTOS} photos at most.`, 'Choose fewer.')
  return files.length ? Promise.all(files.map(readPhoto)) : undefined
}
