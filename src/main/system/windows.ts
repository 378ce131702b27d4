import { lstat, readFile } from 'node:fs/promises'
import path from 'node:path'
import which from 'which'

/** A shell's code for a program that it could not find, which makes a step INCONCLUSIVE and not FAIL. */
const NOT_FOUND = 127
const PRELUDE = [
  // Progress would be written to a pipe as XML, and text in the console's old code page.
  "$ProgressPreference = 'SilentlyContinue'",
  'try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}',
  `trap [Management.Automation.CommandNotFoundException] { [Console]::Error.WriteLine($_.Exception.Message); exit ${NOT_FOUND} }`,
]
const FORGET_ERRORS = '$Error.Clear()'
/**
 * Under `2>` or `2>&1`, PowerShell 5.1 makes an error of each line that a program writes to its standard error, and
 * `$?` is false even at exit 0 (PowerShell issue 10512). Such errors alone are no failure.
 */
const EXIT_IF_FAILED = `if (-not $?) {
  if ($LASTEXITCODE) { exit $LASTEXITCODE }
  if ($Error.Count -eq 0 -or @($Error | Where-Object FullyQualifiedErrorId -NotLike 'NativeCommandError*').Count) { exit 1 }
}`
const QUOTED = /"(?:`.|[^"`])*"|'[^']*'/g

/**
 * The PowerShell that comes with Windows has no `&&`, and goes on after a line that failed. Text that is nothing but
 * plain commands, on lines or in such chains, is taken apart.
 */
function splitCommands(command: string): string[] {
  const bare = command.replace(QUOTED, (text) => '_'.repeat(text.length))
  if (/[;({#`]|@_|\|\||[|,=]\s*\n/.test(bare)) return [command]
  const parts = [...bare.matchAll(/&&|(?:(?!&&)[^\n])+/g)].filter(([text]) => text !== '&&' && text.trim())
  return parts.map(({ 0: { length }, index }) => command.slice(index, index + length).trim())
}

/** The whole path of one of Windows's own programs. Given only a name, Windows would look in the workspace first. */
export const inSystem32 = (file: string, systemRoot: string = process.env.SystemRoot ?? 'C:\\Windows'): string =>
  path.win32.join(systemRoot, 'System32', file)

/** The command line that runs text in PowerShell. */
export function powerShellArgv(command: string, systemRoot?: string): string[] {
  const commands = splitCommands(command).flatMap((each) => [FORGET_ERRORS, each, EXIT_IF_FAILED])
  // Without the last line, PowerShell's own exit code would come from `$?`.
  const script = [...PRELUDE, ...commands, 'exit 0'].join('\n')
  return [
    inSystem32('WindowsPowerShell/v1.0/powershell.exe', systemRoot),
    // `npm` is npm.ps1 there, which the default policy refuses. This holds for the one process, and yields to a group policy.
    ...['-NoLogo', '-NoProfile', '-ExecutionPolicy', 'Bypass', '-OutputFormat', 'Text'],
    ...['-EncodedCommand', Buffer.from(script, 'utf16le').toString('base64')],
  ]
}

/** The value of PATH, which Windows spells Path. */
export const searchPathOf = (env: NodeJS.ProcessEnv): string =>
  Object.entries(env).find(([key]) => /^PATH$/i.test(key))?.[1] ?? ''

/** Quotes a word for a batch file. cmd.exe expands %NAME% even in quotes, so each % is followed by an empty expansion. */
function quoteForBatch(word: string): string {
  if (/[\r\n]/.test(word)) throw new Error('An argument of a batch file cannot hold a line break.')
  const escaped = word.replace(/\\+(?="|$)/g, '$&$&').replaceAll('"', '""')
  return `"${escaped.replaceAll('%', '%%cd:~,%')}"`
}

/** Python from the Microsoft Store is on PATH as an alias, which can be run but has no `stat` (node-which issue 157). */
async function storeAlias(name: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  const folder = searchPathOf(env)
    .split(path.delimiter)
    .find((each) => /[\\/]WindowsApps[\\/]?$/i.test(each))
  if (!folder) return null
  const alias = path.resolve(folder, name.replace(/(\.exe)?$/i, '.exe'))
  return (await lstat(alias).catch(() => null)) && alias
}

/**
 * The program and arguments for node-pty, which adds no `.exe` to a name and cannot run a script or a batch file.
 * Arguments that are given as one text are not quoted again.
 */
export async function onConsole(
  [name = '', ...args]: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<[string, string[] | string]> {
  const wanted = /[\\/]/.test(name) ? path.resolve(cwd, name) : name
  const search = { path: cwd + path.delimiter + searchPathOf(env), nothrow: true } as const
  // The second search takes a file with any extension, or with none.
  const file =
    (await which(wanted, search)) ??
    (await which(wanted, { ...search, pathExt: path.delimiter })) ??
    (await storeAlias(name, env))
  if (!file) {
    const message = `${name} was not found.`.replace(/['‘’‚‛]/g, '$&$&')
    const [shell = '', ...rest] = powerShellArgv(`[Console]::Error.WriteLine('${message}'); exit ${NOT_FOUND}`)
    return [shell, rest]
  }
  if (/\.(exe|com)$/i.test(file)) return [file, args]
  const shebang = /^#! ?(?:\S*\/)?(?:env +)?(\S+)/.exec(await readFile(file, 'latin1'))?.[1]
  if (shebang && shebang !== name) return onConsole([shebang, file, ...args], cwd, env)
  return [inSystem32('cmd.exe'), `/d /e:on /v:off /s /c "${[file, ...args].map(quoteForBatch).join(' ')}"`]
}

/** Windows takes `aux.arrows` for a device, so neither git nor Explorer could open it. */
export const unreserved = (stem: string): string => stem.replace(/^(con|prn|aux|nul|com\d|lpt\d)$/i, '$1_')
