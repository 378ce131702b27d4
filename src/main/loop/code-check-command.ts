import { z } from 'zod'
import { BUILT_IN } from '../../shared/model/code-checks'

export interface CodeCheckCommand {
  /** Text for the system's shell, or a program and its arguments. */
  command: string | string[]
  /** Where it runs, from the top of the checkout. */
  folder?: string
}

export function commandText({ command, folder }: CodeCheckCommand): string {
  const text = Array.isArray(command) ? command.join(' ') : command
  return folder ? `cd ${folder} && ${text}` : text
}

const PLAIN_WORDS = process.platform === 'win32' ? /^[\p{L}\d_./\\:=+% -]+$/u : /^[\p{L}\d_./:=,+@% -]+$/u
/** A variable's setting, a shell's own word, and PowerShell's commands and scripts. */
const NEEDS_SHELL = /=|^(\.|:|cd|exit|exec|source|set|export|eval|echo|type|dir|command|time)$|^[A-Z]\w+-[A-Z]|\.ps1$/

/** The same command as a list of words, if it means the same with no shell. */
export function withoutShell(text: string): CodeCheckCommand {
  const [, folder, rest = text] = /^cd (\w[\w./-]*) && (.+)$/.exec(text) ?? []
  const words = rest.trim().split(/ +/)
  if (!PLAIN_WORDS.test(rest) || NEEDS_SHELL.test(words[0] ?? '')) return { command: text }
  return { command: words, ...(folder && { folder }) }
}

/** A code check as set-up writes it into loop.yaml. */
export function codeCheckSetting(text: string): unknown {
  const { command, folder } = withoutShell(text)
  return folder ? { run: command, in: folder } : command
}

export type BuiltIn = { kind: 'secrets' | 'test' } | { kind: 'coverage'; percent: number }

const BUILT_IN_CHECK = new RegExp(String.raw`^${BUILT_IN} (?:(secrets|test)|coverage (100|\d\d?(?:\.\d+)?) ?%)$`)

export function builtInOf(codeCheck: CodeCheckCommand): BuiltIn | null {
  const [found, kind, percent] = BUILT_IN_CHECK.exec(commandText(codeCheck)) ?? []
  if (!found) return null
  return kind === 'secrets' || kind === 'test' ? { kind } : { kind: 'coverage', percent: Number(percent) }
}

/** A code check in loop.yaml, given the schema of a command. */
export function codeCheckSchema(
  command: z.ZodType<string | string[]>,
): z.ZodType<string | string[] | { run: string | string[]; in: string }> {
  const folder = z.string().regex(/^(?![\\/]|\w:|(.*[\\/])?\.\.([\\/]|$)).+/, 'must be a folder inside the project')
  const known = command.refine(
    (command) => commandText({ command }).split(' ')[0] !== BUILT_IN || builtInOf({ command }),
    `must be [${BUILT_IN}, secrets], [${BUILT_IN}, test] or [${BUILT_IN}, coverage, 80%]`,
  )
  return z.union([known, z.strictObject({ run: command, in: folder })], 'must be a command, or a list of its words')
}
