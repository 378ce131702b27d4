import { type FileHandle, mkdir, open } from 'node:fs/promises'
import path from 'node:path'
import { openFile } from '../system/files'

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

export class FileShelf implements Shelf {
  readonly oldest = 0
  private handle: FileHandle | null = null
  private size = 0
  private syncedMs = performance.now()
  private syncing: Promise<void> | null = null

  constructor(private readonly file: string) {}

  async append(parts: Uint8Array[]): Promise<void> {
    if (!this.handle) await mkdir(path.dirname(this.file), { recursive: true })
    const handle = (this.handle ??= await open(this.file, 'wx'))
    try {
      const { bytesWritten } = await handle.writev(parts, this.size)
      if (bytesWritten < sizeOf(parts)) throw new Error('no space left on the disk')
      this.size += bytesWritten
    } catch (error) {
      // Half a batch would make readers refuse the whole file.
      await handle.truncate(this.size)
      throw error
    }
    if (this.syncing || performance.now() - this.syncedMs < SYNC_MS) return
    // A failure shows again when the file is closed.
    this.syncing = handle.datasync().catch(() => {})
    void this.syncing.then(() => ([this.syncing, this.syncedMs] = [null, performance.now()]))
  }

  read(start: number, end: number): Promise<Uint8Array> {
    return readRange(this.file, start, end)
  }

  async close(): Promise<void> {
    try {
      await this.handle?.datasync()
    } finally {
      await this.handle?.close()
    }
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

  async read(start: number, end: number): Promise<Uint8Array> {
    return Buffer.concat(
      this.pieces.filter((piece) => piece.start >= start && piece.start < end).map(({ bytes }) => bytes),
    )
  }

  async close(): Promise<void> {}
}
