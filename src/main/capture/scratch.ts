import { randomUUID } from 'node:crypto'
import { type FileHandle, open, unlink } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { BenchError, toFailure } from '../../shared/errors'
import type { Shelf } from './shelf'

// Nothing is lost if a file that nobody reads any more fails to close.
const unused = new FinalizationRegistry<FileHandle>((handle) => void handle.close().catch(() => {}))

/** A temporary file with no name, so that the system takes its space back even after a kill. */
export class Scratch implements Shelf {
  readonly oldest = 0
  size = 0

  private constructor(private readonly handle: FileHandle) {
    unused.register(this, handle)
  }

  static async open(): Promise<Scratch> {
    const file = path.join(os.tmpdir(), `benchgate-${randomUUID()}`)
    const handle = await open(file, 'wx+', 0o600)
    await unlink(file)
    return new Scratch(handle)
  }

  async append(parts: Uint8Array[]): Promise<void> {
    const length = parts.reduce((sum, part) => sum + part.length, 0)
    if (length === 0) return
    try {
      if ((await this.handle.writev(parts, this.size)).bytesWritten < length) throw new Error('the disk is full')
    } catch (error) {
      const message = `A temporary file cannot be written: ${toFailure(error).message}.`
      throw new BenchError('internal', message, `Make room in ${os.tmpdir()}.`)
    }
    this.size += length
  }

  async read(start: number, end: number): Promise<Uint8Array> {
    const { buffer, bytesRead } = await this.handle.read(Buffer.allocUnsafeSlow(end - start), 0, end - start, start)
    return buffer.subarray(0, bytesRead)
  }

  /** It stays readable for as long as anything refers to it. */
  async close(): Promise<void> {}

  discard(): Promise<void> {
    return this.handle.close()
  }
}
