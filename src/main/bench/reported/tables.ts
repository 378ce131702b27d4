// A command's own CSV files are not judged, but one that says FAIL must not lie behind a pass.
import { stat } from 'node:fs/promises'
import path from 'node:path'
import Papa from 'papaparse'
import { inWorker } from '../../system/worker'
import { readBytes } from '../../system/files'
import { decoderFor } from './entry'
import { MAX_FILE_MIB } from './tail'

const VERDICT_COLUMN = /result|verdict|status|outcome|pass/i
const FAILED = /^fail(ed|ure)?$/i

export const { doubtOfTable } = inWorker({
  /** `before` is the file's size before the command ran. Where it has only grown, its earlier rows are not this run's. */
  async doubtOfTable(file: string, before: number): Promise<string | null> {
    if ((await stat(file)).size > MAX_FILE_MIB * 2 ** 20) return null
    const bytes = await readBytes(file)
    const rowsOf = (part: Buffer): string[][] =>
      Papa.parse<string[]>(decoderFor(bytes).decode(part), { skipEmptyLines: true }).data
    const [head = [], ...rows] = rowsOf(bytes)
    const hasGrown = before > 0 && before < bytes.length && bytes.subarray(before - 2, before).includes('\n')
    const own = rows.slice(hasGrown ? Math.max(0, rowsOf(bytes.subarray(0, before)).length - 1) : 0)
    const failed = own.filter((row) =>
      row.some((cell, at) => FAILED.test(cell.trim()) && VERDICT_COLUMN.test(head[at] ?? '')),
    )
    if (failed.length === 0) return null
    const first = failed[0]?.join(', ').slice(0, 100)
    return `${path.basename(file)} says FAIL in ${failed.length} of its rows, first in "${first}". To have such readings judged, write them to BENCHGATE_RESULTS.`
  },
})
