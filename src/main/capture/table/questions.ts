import { BenchError, type Choice } from '../../../shared/errors'
import type { TableOptions } from '../../../shared/model/table'

/** The refusal of a file that could be read in several ways. `answers` has the words for each value of the option. */
export function question(
  line: number | null,
  problem: string,
  option: keyof TableOptions,
  answers: Record<string, string>,
): BenchError {
  const choices = Object.entries(answers).map(([value, words]): Choice => ({ option, value, words }))
  const next = `Import it with ${choices.map(({ value, words }) => `\`--${option} ${value}\` for ${words}`).join(', or ')}.`
  return new BenchError('input', line === null ? problem : `Line ${line}: ${problem}`, next, undefined, choices)
}

/** What an attempt to read a file has found out for the next. */
export interface Lessons {
  /** The first rows did not settle everything, so all of them are surveyed. */
  surveyAll?: boolean
  /** Columns that both rise and fall. */
  unswept?: number[]
  /** The line on which the totals begin. */
  totalsLine?: number
}

/** Ends an attempt to read a file, and begins another. */
export class ReadAgain extends Error {
  constructor(readonly lessons: Lessons) {
    super('The file must be read again.')
  }
}
