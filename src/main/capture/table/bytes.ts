import { stat } from 'node:fs/promises'
import { readRange } from '../shelf'

/** A file that can be read a part at a time, and more than once. */
export interface Bytes {
  readonly size: number
  read(start: number, end: number): Promise<Uint8Array>
}

const PART_BYTES = 2 ** 18

/** What is added to the file after this is not read. */
export async function bytesAt(file: string): Promise<Bytes> {
  return { size: (await stat(file)).size, read: (start, end) => readRange(file, start, end) }
}

/** Each part is fetched while the one before is in use. */
export async function* partsOf(bytes: Bytes): AsyncGenerator<Uint8Array> {
  const fetch = (start: number): Promise<Uint8Array> => {
    const part = bytes.read(start, Math.min(bytes.size, start + PART_BYTES))
    // A failure shows when the part is awaited, and does not matter if the reader stops before that.
    part.catch(() => {})
    return part
  }
  let next: Promise<Uint8Array> | null = null
  for (let start = 0; start < bytes.size; start += PART_BYTES) {
    const part: Promise<Uint8Array> = next ?? fetch(start)
    next = start + PART_BYTES < bytes.size ? fetch(start + PART_BYTES) : null
    yield await part
  }
}
