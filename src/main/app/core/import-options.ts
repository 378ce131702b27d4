import path from 'node:path'
import { z } from 'zod'
import { BenchError } from '../../../shared/errors'
import { tableOptions, type TableOptions } from '../../../shared/model/table'
import { readText } from '../../system/files'

/** Stands beside an imported file, and says how it is read. */
export const IMPORT_FILE = 'import.json'

const stored = z.object({ version: z.literal(1), file: z.string(), options: tableOptions })

export function importText(file: string, options: TableOptions): string {
  return `${JSON.stringify({ version: 1, file, options } satisfies z.infer<typeof stored>, null, 1)}\n`
}

/** The options that a file was imported with. Any other file has none. */
export async function optionsOf(file: string): Promise<TableOptions> {
  const text = await readText(path.join(path.dirname(file), IMPORT_FILE))
  if (!text?.includes(JSON.stringify(path.basename(file)))) return {}
  try {
    return stored.parse(JSON.parse(text)).options
  } catch {
    throw new BenchError('input', `The ${IMPORT_FILE} beside ${path.basename(file)} cannot be read.`, 'Restore it.')
  }
}
