import { z } from 'zod'
import { BenchError } from '../errors'
import type { SeriesInfo, Statistics } from './capture'

export const MAX_TABLE_BYTES = 20 * 2 ** 20
export const MAX_TABLE_COLUMNS = 256
export const DECIMALS = ['point', 'comma'] as const
export const DATE_ORDERS = ['dmy', 'mdy'] as const
export const ENCODINGS = ['utf-8', 'windows-1252', 'utf-16le'] as const

/** What a file cannot say for itself. */
export const tableOptions = z.strictObject({
  decimal: z.enum(DECIMALS).optional(),
  dates: z.enum(DATE_ORDERS).optional(),
  encoding: z.enum(ENCODINGS).optional(),
  /** The name of the column to chart against, or `row`. */
  x: z.string().min(1).max(200).optional(),
})
export type TableOptions = z.infer<typeof tableOptions>

/** What was read of a table. */
export interface TableReading {
  rows: number
  startedAt: string | null
  x: NonNullable<SeriesInfo['axis']> & { from: number; to: number }
  columns: { name: string; unit: string; statistics: Statistics | null }[]
  /** What was left out or put in order, a sentence each. */
  notes: string[]
}

export const isTable = (file: string): boolean => /\.[ct]sv$/i.test(file)

export function requireTableSize(name: string, bytes: number): void {
  if (bytes > MAX_TABLE_BYTES) throw new BenchError('input', `${name} is over 20 MB.`, 'Split it into smaller files.')
}
