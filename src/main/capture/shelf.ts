import { closeSync, openSync, readSync } from 'node:fs'
import { type FileHandle, mkdir, open } from 'node:fs/promises'
import path from 'node:path'
import { openFile } from '../system/files'
import { onceFree } from '../system/held'

/** Where a stream's bytes are kept. */
export interface Shelf {
  /** Whole or not at all. The parts may be reused once it has settled. */
  append(parts: Uint8Array[]): Promise<void>
  read(start: number, end: number): Promise<Uint8Array>
  /** The offset of the oldest byte that is still there. */
  readonly oldest: number
  close(): Promise<void>
}

/** What has been written survives a kill at once, and a power cut after this long. */
const SYNC_MS = 1000
/** A fast stream is synced sooner, so that little is left to wait for when it ends. */
const SYNC_BYTES = 8 * 2 ** 20

const sizeOf = (parts: Uint8Array[]): number => parts.reduce((sum, { length }) => sum + length, 0)

export async function readRange(file: string, start: number, end: number): Promise<Uint8Array> {
  const handle = await openFile(file)
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(end - start), 0, end - start, start)
    return buffer.subarray(0, bytesRead)
  } finally {
    await handle.close()
  }
}

/**
 * For the worker thread, which may wait for the disk. A chart takes tens of small reads, and each would otherwise
 * queue behind a step of whatever else is under way there, such as hashing this same capture.
 */
export function savedFile(file: string): Pick<Shelf, 'read'> {
  return {
    async read(start, end) {
      const buffer = Buffer.allocUnsafeSlow(end - start)
      const descriptor = await onceFree('open', file, () => openSync(file, 'r'))
      try {
        return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start))
      } finally {
        closeSync(descriptor)
      }
    },
  }
}

/** Gives the number of bytes. */
export async function writeWhole(handle: FileHandle, parts: Uint8Array[], offset: number): Promise<number> {
  const { bytesWritten } = await handle.writev(parts, offset)
  if (bytesWritten < sizeOf(parts)) throw new Error('no space left on the disk')
  return bytesWritten
}

export class FileShelf implements Shelf {
  readonly oldest = 0
  private handle: FileHandle | null = null
  private size = 0
  private syncedMs = performance.now()
  private syncedSize = 0
  private syncing: Promise<void> | null = null
  /** Linux reports a failed write to one sync only, so it is kept for the next call. */
  private syncFailure: Error | null = null

  constructor(private readonly file: string) {}

  async append(parts: Uint8Array[]): Promise<void> {
    if (this.syncFailure) throw this.syncFailure
    if (!this.handle) await mkdir(path.dirname(this.file), { recursive: true })
    const handle = (this.handle ??= await open(this.file, 'wx'))
    try {
      this.size += await writeWhole(handle, parts, this.size)
    } catch (error) {
      // Half a batch would make readers refuse the whole file.
      await handle.truncate(this.size)
      throw error
    }
    const isDue = performance.now() - this.syncedMs >= SYNC_MS || this.size - this.syncedSize >= SYNC_BYTES
    if (isDue) this.syncing ??= this.sync(handle)
  }

  read(start: number, end: number): Promise<Uint8Array> {
    return readRange(this.file, start, end)
  }

  async close(): Promise<void> {
    try {
      await Promise.all([this.syncing, this.handle?.datasync()])
      if (this.syncFailure) throw this.syncFailure
    } finally {
      await this.handle?.close()
    }
  }

  private async sync(handle: FileHandle): Promise<void> {
    this.syncedSize = this.size
    await handle.datasync().catch((error: Error) => (this.syncFailure = error))
    this.syncedMs = performance.now()
    this.syncing = null
  }
}

/** Keeps the newest bytes in memory, up to a limit. */
export class MemoryShelf implements Shelf {
  oldest = 0
  private size = 0
  private readonly pieces: { start: number; bytes: Buffer }[] = []

  constructor(private readonly limitBytes: number) {}

  async append(parts: Uint8Array[]): Promise<void> {
    this.pieces.push({ start: this.size, bytes: Buffer.concat(parts) })
    this.size += sizeOf(parts)
    while (this.size - this.oldest > this.limitBytes && this.pieces.length > 1)
      this.oldest += this.pieces.shift()?.bytes.length ?? 0
  }

  /** Gives nothing if the first of them has been forgotten. */
  async read(start: number, end: number): Promise<Uint8Array> {
    if (start < this.oldest) return Buffer.alloc(0)
    return Buffer.concat(
      this.pieces.filter((piece) => piece.start >= start && piece.start < end).map(({ bytes }) => bytes),
    )
  }

  async close(): Promise<void> {}
}
