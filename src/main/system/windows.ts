import path from 'node:path'

/** A shell's code for a program that it could not find, which makes a step INCONCLUSIVE and not FAIL. */
const NOT_FOUND = 127
const PRELUDE = [
  // Progress would be written to a pipe as XML, and text in the console's old code page.
  "$ProgressPreference = 'SilentlyContinue'",
  'try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}',
  `trap [Management.Automation.CommandNotFoundException] { [Console]::Error.WriteLine($_.Exception.Message); exit ${NOT_FOUND} }`,
]
const EXIT_IF_FAILED = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }'
const QUOTED = /"(?:`.|[^"`])*"|'[^']*'/g

/**
 * The PowerShell that comes with Windows has no `&&`, and goes on after a line that failed. Text that is nothing but
 * plain commands, on lines or in such chains, is taken apart.
 */
function linksOf(command: string): string[] {
  const bare = command.replace(QUOTED, (text) => '_'.repeat(text.length))
  if (/[;({#`]|@_|\|\||[|,=]\s*\n/.test(bare)) return [command]
  const links = [...bare.matchAll(/&&|(?:(?!&&)[^\n])+/g)].filter(([text]) => text !== '&&' && text.trim())
  return links.map(({ 0: { length }, index }) => command.slice(index, index + length).trim())
}

/** Text as PowerShell runs it. It is named by its whole path, since Windows would look in the workspace first. */
export function powerShellArgv(command: string, systemRoot = process.env.SystemRoot ?? 'C:\\Windows'): string[] {
  const script = [...PRELUDE, ...linksOf(command).flatMap((link) => [link, EXIT_IF_FAILED])].join('\n')
  return [
    path.win32.join(systemRoot, 'System32', 'WindowsPowerShell', 'v1.0', 'powershell.exe'),
    // `npm` is npm.ps1 there, which the default policy refuses. This holds for the one process, and yields to a group policy.
    ...['-NoLogo', '-NoProfile', '-ExecutionPolicy', 'Bypass', '-OutputFormat', 'Text'],
    ...['-EncodedCommand', Buffer.from(script, 'utf16le').toString('base64')],
  ]
}

/** What cross-spawn makes of a program and its arguments. `file` is where it found the program. */
export interface Resolved {
  command: string
  args: string[]
  file?: string
  options: { windowsVerbatimArguments?: boolean }
}

/**
 * What node-pty can start. It adds no `.exe` to a name and cannot run a `.cmd` file, which cross-spawn hands to cmd.exe
 * with its arguments escaped already: as one text, they are not quoted again.
 */
export function onConsole(name: string, { command, args, file, options }: Resolved): [string, string[] | string] {
  if (file) return options.windowsVerbatimArguments ? [command, args.join(' ')] : [file, args]
  const complaint = `${name} was not found.`.replace(/['‘’‚‛]/g, '$&$&')
  const [shell = '', ...rest] = powerShellArgv(`[Console]::Error.WriteLine('${complaint}'); exit ${NOT_FOUND}`)
  return [shell, rest]
}

/** Windows takes `aux.arrows` for a device, so neither git nor Explorer could open it. */
export const unreserved = (stem: string): string => stem.replace(/^(con|prn|aux|nul|com\d|lpt\d)$/i, '$1_')
