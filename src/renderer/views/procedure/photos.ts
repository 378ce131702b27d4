import { MAX_PHOTO_BYTES, type Photo } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { photoTypeOf, SIGNATURE_BYTES } from '../../../shared/photo'

const MAX_PHOTOS = 4

async function readPhoto(file: File): Promise<Photo> {
  const unreadable = new BenchError('input', `${file.name} cannot be read.`, 'Choose it again.')
  const start = await file
    .slice(0, SIGNATURE_BYTES)
    .arrayBuffer()
    .catch(() => Promise.reject(unreadable))
  const type = photoTypeOf(new Uint8Array(start))
  if (!type) throw new BenchError('input', `${file.name} is not a PNG, JPEG or WebP image.`, 'Choose another photo.')
  if (file.size > MAX_PHOTO_BYTES)
    throw new BenchError('input', `${file.name} is over 20 MB.`, 'Choose a smaller photo.')
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result))
    reader.onerror = () => reject(unreadable)
    reader.readAsDataURL(file)
  })
  return { type, base64: url.slice(url.indexOf(',') + 1) }
}

export async function readPhotos(files: File[]): Promise<Photo[] | undefined> {
  if (files.length > MAX_PHOTOS)
    throw new BenchError('input', `A step takes ${MAX_PHOTOS} photos at most.`, 'Choose fewer.')
  return files.length ? Promise.all(files.map(readPhoto)) : undefined
}
