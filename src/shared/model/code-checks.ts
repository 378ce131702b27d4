// The project's own code checks, as loop.yaml names them.
import type { Diff, Weakening } from './gate'

/** The first word of a code check that Benchgate carries out itself. */
export const BUILT_IN = 'built-in'

/** A built-in code check that had nothing to go on. It has neither passed nor failed. */
export interface SkippedCodeCheck {
  name: string
  command: string
  why: string
}

export const describeSkipped = ({ name, why }: SkippedCodeCheck): string =>
  `The code check "${name}" did not run. ${why}`

/** The code checks that show something about whether the code works. A scan for secrets does not. */
export const backing = <T extends { name: string; command: string }>(codeChecks: T[]): T[] =>
  codeChecks.filter(({ name, command }) => !/^secrets?$/i.test(name) && command !== `${BUILT_IN} secrets`)

export const WEAKENED_TITLE = 'The code checks may have been weakened'

export const describeWeakening = ({ path, what }: Weakening): string => `${path}: ${what}`

/** A diff as text, up to a number of lines. */
export function diffLines({ lines, note }: Diff, most: number): string[] {
  const signs = { added: '+', removed: '-', context: ' ', gap: '...' }
  const shown = lines.slice(0, most).map(({ kind, text }) => signs[kind] + text)
  return [...shown, ...(lines.length > most ? [`and ${lines.length - most} more lines`] : []), ...(note ? [note] : [])]
}
