import type { TableOptions } from '../../../shared/model/table'
import { isMissing, isOverload, readNumber } from './numbers'
import type { Row } from './rows'
import { readMoment } from './times'
import { splitHeading, unitCell } from './units'

export interface Column {
  index: number
  name: string
  unit: string
}

/** Samples at a steady rate. `index` is the column that numbers them, if one does. */
export interface Steps {
  startS: number
  stepS: number
  index?: number
}

/** Where the table is within a file, and what its columns are. */
export interface Layout {
  /** The line of its first row of values. */
  start: number
  /** The rows that name its columns and their units. */
  headers: Row[]
  /** Other cells are passed over. */
  columns: Column[]
  /** How many columns the header names, where a value beyond them means that the cells have slipped. */
  width?: number
  /** The column to chart against, or the timing of the samples. Without it, the headings and the values decide. */
  x?: number | Steps | 'row'
  /** A column of seconds to add to those of `x`. */
  fraction?: number
  /** The column that says which channel each reading is of. */
  channel?: number
  /** When the first sample was taken, as the file writes it. */
  began?: string
  /** The zone of times that name none. */
  offsetS?: number
  /** What the format settles. The operator's options come first. */
  implies?: TableOptions
  /** Tells values from the settings that the format puts between them. */
  isValues?(cells: string[]): boolean
  /** By column, the units that one of those settings states. Null for any other row. */
  unitsIn?(cells: string[]): string[] | null
  /** The names of those settings that change what the values mean. */
  decisive?: string[]
  /** The first cell of a file that has no header. Further down, it begins another file. */
  opening?: string
  /** A row is written only when something changes, so a silence is no gap. */
  onChange?: boolean
  notes?: string[]
}

/** The reader of one instrument's or program's files. */
export interface Format {
  name: string
  /** Is given the file's first rows that are not blank. Null unless they have its signature. */
  read(rows: Row[]): Layout | null
}

export const kindOf = (cell: string): 'number' | 'time' | null =>
  readNumber(cell) ? 'number' : readMoment(cell) ? 'time' : null

export const isBlank = (cells: string[]): boolean => cells.every((cell) => /^([-=_]{3,})?$/.test(cell))
export const isComment = ([first = '']: string[]): boolean =>
  /^(#|\/\/|%|!|```)/.test(first) && !isMissing(first) && !/^#\d*$/.test(first)

const isName = (cell: string): boolean => !kindOf(cell) && !isMissing(cell) && !isOverload(cell)

export function isData(cells: string[], valued: number[]): boolean {
  const lead = valued.map((index) => cells[index] ?? '').find((cell) => !isMissing(cell))
  return lead !== undefined && (isOverload(lead) || kindOf(lead) !== null)
}

export function isHeader(cells: string[], valued: number[]): boolean {
  const named = valued.filter((index) => isName(cells[index] ?? ''))
  return named.length * 2 > valued.length || (named.length > 0 && cells[0] === '')
}

/** The columns that a header names, with the units in its headings or in a row of their own. */
export function columnsOf(header: string[], units: string[] = [], width: number = header.length): Column[] {
  return Array.from({ length: width }, (_, index) => {
    const cell = (header[index] ?? '').replace(/\s+/g, ' ')
    const { name, unit } = splitHeading(index === 0 && cell.length > 1 ? cell.replace(/^(#|\/\/)\s*/, '') : cell)
    const given = units[index] ?? ''
    return { index, name: name || `column ${index + 1}`, unit: (unitCell(given) ?? given) || unit }
  })
}

/** Numbers the second and later columns of one name. */
export function namedApart(columns: Column[]): Column[] {
  const taken = new Set<string>()
  return columns.map((column) => {
    let { name } = column
    for (let count = 2; taken.has(name); count++) name = `${column.name} ${count}`
    taken.add(name)
    return { ...column, name }
  })
}
