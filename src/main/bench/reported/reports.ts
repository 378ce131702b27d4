// The test reports among the files that a command wrote.
import { stat } from 'node:fs/promises'
import path from 'node:path'
import { toFailure } from '../../../shared/errors'
import { inWorker } from '../../system/worker'
import { openFile, readBytes } from '../../system/files'
import { decoderFor, type Entry, fault } from './entry'
import { MAX_FILE_MIB } from './tail'

const HEAD_BYTES = 65_536

export const MAY_BE_REPORT = /\.(xml|json)$/i

/** The root element, after any declaration, doctype and comments. */
const JUNIT = /^(?:\s|<\?[^>]*>|<!DOCTYPE[^>]*>|<!--(?:(?!-->)[^])*-->)*<testsuites?[\s/>]/

const isJunit = (file: string): boolean => /\.xml$/i.test(file)

/** Tells by its start, so that a report which is torn or too large is still known as one. */
export async function isReport(file: string): Promise<boolean> {
  if (!MAY_BE_REPORT.test(file)) return false
  const handle = await openFile(file)
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0)
    const head = decoderFor(buffer).decode(buffer.subarray(0, bytesRead))
    if (isJunit(file)) return JUNIT.test(head)
    return head.trimStart().startsWith('{') && head.includes('"dut_id"') && /"(end|start)_time_millis"/.test(head)
  } finally {
    await handle.close()
  }
}

export const { readReport } = inWorker({
  /** Gives at most `most` entries, and null for a file that turns out to be something else. */
  async readReport(file: string, most: number): Promise<Entry[] | null> {
    const name = path.basename(file)
    try {
      if ((await stat(file)).size > MAX_FILE_MIB * 2 ** 20)
        return [fault(`${name} is larger than ${MAX_FILE_MIB} MiB, and was not read.`)]
      const bytes = await readBytes(file)
      const read = isJunit(file) ? (await import('./junit')).readJunit : (await import('./openhtf')).readOpenHtf
      return read(decoderFor(bytes).decode(bytes), name)?.slice(0, most) ?? null
    } catch (error) {
      return [fault(`${name} cannot be read as a test report: ${toFailure(error).message.split('\n')[0]}`)]
    }
  },
})
