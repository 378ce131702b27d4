import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import { readText, writeAtomic } from '../system/files'

/** Reads one of the station's JSON files. Null when it is not there. */
export async function readStored<T>(file: string, schema: z.ZodType<T>): Promise<T | null> {
  const text = await readText(file)
  if (text === null) return null
  try {
    return schema.parse(JSON.parse(text))
  } catch {
    const next = 'Update Benchgate, or restore the file from a backup.'
    throw new BenchError('input', `${file} is damaged, or was written by a newer Benchgate.`, next)
  }
}

export function writeStored<T extends { version: number }>(file: string, value: T, mode?: number): Promise<void> {
  return writeAtomic(file, `${JSON.stringify(value, null, 2)}\n`, mode)
}

/** The same, for a file that only the station's user may read. */
export function writeSecret<T extends { version: number }>(file: string, value: T): Promise<void> {
  return writeStored(file, value, 0o600)
}

export const VERSION_1 = z.literal(1)
