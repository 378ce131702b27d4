import { stat } from 'node:fs/promises'
import { hashContent } from '../system/content'
import { readText, sha256 } from '../system/files'

const MAX_JSON_BYTES = 2 ** 28
/** Those of run.json and import.json. */
const INDENTS = [1, 0, 2]

/** Whether a file is as it was signed. Line ends do not count, nor does the layout of JSON, which formatters change. */
export async function isAsSigned(file: string, hash: string | undefined, name: string = file): Promise<boolean> {
  const found = await stat(file)
  if (!found.isFile()) return false
  if ((await hashContent(file, found)) === hash) return true
  if (!name.endsWith('.json') || found.size > MAX_JSON_BYTES) return false
  try {
    const value: unknown = JSON.parse((await readText(file)) ?? '')
    return INDENTS.some((indent) => sha256(`${JSON.stringify(value, null, indent)}\n`) === hash)
  } catch {
    // What is no longer JSON has changed.
    return false
  }
}
