import { BenchError, type Choice } from '../../../shared/errors'
import type { TableOptions } from '../../../shared/model/table'
import { rangeOf } from './text'

/** `answers` has the words for each value of the option. */
export const choicesOf = (option: keyof TableOptions, answers: Record<string, string>): Choice[] =>
  Object.entries(answers).map(([value, words]) => ({ option, value, words }))

/** The answers that read the lines above `cut`, or those from it on. */
export function partsAt(options: TableOptions, cut: number, noun: string): Choice[] {
  const { first, last } = rangeOf(options)
  return choicesOf('lines', {
    [`${first}-${cut - 1}`]: `the first ${noun}`,
    [`${cut}-${Number.isFinite(last) ? last : ''}`]: `the next ${noun}`,
  })
}

/** The refusal of a file that could be read in several ways. */
export function questionOf(line: number | null, problem: string, choices: Choice[]): BenchError {
  const typed = (value: string): string => (/^[\p{L}\d:=.-]+$/u.test(value) ? value : `"${value}"`)
  const ways = choices.map(({ option, value, words }) => `\`--${option} ${typed(value)}\` for ${words}`)
  const message = line === null ? problem : `Line ${line}: ${problem}`
  return new BenchError('input', message, `Import it with ${ways.join(', or ')}.`, undefined, choices)
}

export const question = (
  line: number | null,
  problem: string,
  option: keyof TableOptions,
  answers: Record<string, string>,
): BenchError => questionOf(line, problem, choicesOf(option, answers))

/** What an attempt to read a file has found out for the next. */
export interface Lessons {
  /** The first rows did not settle everything, so all of them are surveyed. */
  surveyAll?: boolean
  /** Columns that both rise and fall. */
  unswept?: number[]
  /** The line on which the totals begin. */
  totalsLine?: number
  /** The labels of rows that are limits or statistics. */
  summaries?: { column: number; label: string }[]
  /** Rows labelled Min and Max are readings. */
  keepsBounds?: boolean
  /** Numbers that stand for no reading. */
  markers?: { channel: string; written: number }[]
  /** The column of times such as 120059. */
  digitClock?: number
  /** Columns of times that are not those of the axis. */
  otherTimes?: number[]
}

/** Ends an attempt to read a file, and begins another. */
export class ReadAgain extends Error {
  constructor(readonly lessons: Lessons) {
    super('The file must be read again.')
  }
}
