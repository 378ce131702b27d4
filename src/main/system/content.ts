import { createHash } from 'node:crypto'
import type { Stats } from 'node:fs'
import { stat } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { openFile, readBytes } from './files'
import { settledStamp } from './stamps'

/** A file this small is read in less time than it takes to read it in chunks. */
const SMALL_BYTES = 2 ** 16
const CHUNK_BYTES = 2 ** 20
/** A file is hashed this far without giving way. */
const LONG_BYTES = 2 ** 26
/** Long enough for a chart to be made and painted. */
const GIVE_WAY_MS = 100
let givingWayUntilMs = 0
const known = new Map<string, { stamp: string; hash: string }>()

/** Git's rule: a file is binary when its start holds a zero byte. */
export const isBinary = (bytes: Buffer): boolean => bytes.subarray(0, 8000).includes(0)

/** For work that a person is waiting for. A long hash on this thread pauses for a moment, and leaves it the cores. */
export function goAheadOfHashing(): void {
  givingWayUntilMs = performance.now() + GIVE_WAY_MS
}

/** Reuses one buffer. A stream's new buffers would pile up as garbage while a long capture is hashed. */
async function* chunksOf(file: string | Buffer): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
  const handle = await openFile(file)
  try {
    for (let read, bytes = 0; (read = await handle.read(buffer, 0, CHUNK_BYTES)).bytesRead > 0;) {
      bytes += read.bytesRead
      const pauseMs = givingWayUntilMs - performance.now()
      if (bytes > LONG_BYTES && pauseMs > 0) await sleep(pauseMs)
      yield buffer.subarray(0, read.bytesRead)
    }
  } finally {
    await handle.close()
  }
}

const CR = 13
const LF = 10

/** Drops the CR of each CRLF, and one at the very end. It works in place. */
function withoutCr(chunk: Buffer): Buffer {
  const { length } = chunk
  let kept = chunk.indexOf(CR)
  if (kept < 0) return chunk
  const view = new DataView(chunk.buffer, chunk.byteOffset, length)
  for (let at = kept; at < length;) {
    // Four bytes are moved at once while each is above CR, which halves the time for a long file.
    for (; at + 4 <= length; at += 4, kept += 4) {
      const word = view.getInt32(at, true)
      if ((word - 0x0e0e0e0e) & ~word & 0x80808080) break
      view.setInt32(kept, word, true)
    }
    for (const end = Math.min(at + 4, length); at < end; at++) {
      const byte = chunk[at] as number
      if (byte !== CR || (at + 1 < length && chunk[at + 1] !== LF)) chunk[kept++] = byte
    }
  }
  return chunk.subarray(0, kept)
}

async function hashChunks(chunks: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash('sha256')
  let binary: boolean | undefined
  let held = ''
  for await (const chunk of chunks) {
    binary ??= isBinary(chunk)
    if (binary) {
      hash.update(chunk)
      continue
    }
    if (chunk[0] !== LF) hash.update(held)
    held = chunk.at(-1) === CR ? '\r' : ''
    hash.update(withoutCr(chunk))
  }
  return hash.update(held).digest('hex')
}

/** The SHA-256 of a file, with a text file's line ends as LF, so that it survives git's conversion. */
export async function hashFile(file: string | Buffer, sizeBytes: number): Promise<string> {
  return hashChunks(sizeBytes < SMALL_BYTES ? [await readBytes(file)] : chunksOf(file))
}

/** The same, remembered by this thread while the file's stamp stands. */
export async function hashContent(file: string | Buffer, stats?: Stats): Promise<string> {
  const found = stats ?? (await stat(file))
  const stamp = settledStamp(found)
  const cached = known.get(String(file))
  if (cached?.stamp === stamp) return cached.hash
  const hash = await hashFile(file, found.size)
  if (stamp) known.set(String(file), { stamp, hash })
  return hash
}
