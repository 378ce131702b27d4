import { z } from 'zod'
import { BenchError } from '../errors'
import type { SeriesInfo, Statistics } from './capture'
import { CLOCKS, DATE_ORDERS, DECIMALS, ENCODINGS, MARKERS, REMARKS, ROLLOVERS, TOTALS } from './choices'

export { CLOCKS, DATE_ORDERS, DECIMALS, ENCODINGS, MARKERS, REMARKS, ROLLOVERS, TOTALS } from './choices'

export const MAX_TABLE_BYTES = 2 * 2 ** 30
export const MAX_TABLE_COLUMNS = 256
export const MAX_ROW_CHARS = 2 ** 20

function isRange(text: string): boolean {
  const [, first, last] = /^([1-9]\d{0,9})-(\d{0,10})$/.exec(text) ?? []
  return Number(first) <= Number(last || Infinity)
}

/** Reads `U=mV,I=A`. */
export const unitsByColumn = (text: string = ''): Map<string, string> =>
  new Map([...text.matchAll(/([^=]+)=([^,=]+)(?:,|$)/gy)].map(([, name = '', unit = '']) => [name.trim(), unit.trim()]))

/** What a file cannot say for itself. */
export const tableOptions = z.strictObject({
  decimal: z.enum(DECIMALS).optional(),
  dates: z.enum(DATE_ORDERS).optional(),
  /** What 01:30 or 120059 is. */
  clock: z.enum(CLOCKS).optional(),
  /** What to do with last rows that add up to the rows above them, and rows labelled like limits or statistics. */
  totals: z.enum(TOTALS).optional(),
  /** What to do with a number such as -9999 that lies far from its channel's others. */
  markers: z.enum(MARKERS).optional(),
  /** What a time that goes back means. */
  rollover: z.enum(ROLLOVERS).optional(),
  /** Passes over lines that speak of another unit, scale or time base. */
  remarks: z.enum(REMARKS).optional(),
  /** By column, the unit of numbers that have none among cells that have one, or its column of units. */
  unit: z
    .string()
    .max(2000)
    .refine((text) => unitsByColumn(text).size > 0, 'must be a column and its unit, such as U=mV')
    .optional(),
  encoding: z.enum(ENCODINGS).optional(),
  /** The only lines to read. */
  lines: z.string().refine(isRange, 'must be a range such as 7-20, or 7- for line 7 to the end').optional(),
  /** The line of the header. */
  header: z
    .string()
    .regex(/^[1-9]\d{0,9}$/, 'must be the number of a line')
    .optional(),
  /** The name of the column that says which channel each row is of, or `none`. */
  by: z.string().min(1).max(200).optional(),
  /** The name of the column to chart against, or `row`. */
  x: z.string().min(1).max(200).optional(),
})
export type TableOptions = z.infer<typeof tableOptions>

/** A channel's readings that were out of range, such as >500 or OL: how many, and the first different ones. */
export interface LeftOut {
  count: number
  cells: string[]
}

export const LEFT_OUT = 'Not in these figures'

export const leftOutWords = (leftOut: LeftOut | undefined): string =>
  leftOut ? `${leftOut.count} out of range (${leftOut.cells.join(', ')})` : ''

/** What was read of a table. */
export interface TableReading {
  /** The instrument or program whose signature it has. */
  format: string | null
  rows: number
  startedAt: string | null
  x: NonNullable<SeriesInfo['axis']> & { from: number; to: number }
  columns: { name: string; unit: string; statistics: Statistics | null; leftOut?: LeftOut }[]
  /** What was left out or put in order, a sentence each. */
  notes: string[]
}

export const pageQuery = z.strictObject({
  /** Without it, the page begins at the table's header. */
  line: z.int().positive().max(1e9).optional(),
  count: z.int().positive().max(1000),
  /** Gives each line as one cell. */
  whole: z.boolean().optional(),
})
export type PageQuery = z.infer<typeof pageQuery>

/** Some rows of a file, as its reader splits them. */
export interface TablePage {
  rows: { line: number; cells: string[] }[]
  /** The lines of its header and its units. */
  headers: number[]
  /** The line on which the next page begins. */
  next: number | null
}

export const isTable = (file: string): boolean => /\.(csv|tsv|lvm)$/i.test(file)

export function requireTableSize(name: string, bytes: number): void {
  if (bytes > MAX_TABLE_BYTES) throw new BenchError('input', `${name} is over 2 GB.`, 'Split it into smaller files.')
}

export const NOTHING_TO_CHART = 'It has no column of numbers to chart.'
