// What the code checks' commands run: scripts in package.json, script files and Makefiles, and what those run in turn.
import path from 'node:path'
import { z } from 'zod'
import type { CodeCheck } from '../config'
import { builtInOf } from '../code-check-command'

/** Gives a file's text, or null if it is absent or no text. */
export type Reader = (file: string) => Promise<string | null>

export interface CodeCheckScript {
  codeCheck: string
  file: string
  /** Its name, if it is one of the scripts in a package.json. */
  script?: string
  /** Whether it is all that the code check runs. */
  alone: boolean
}

const MAX_DEPTH = 4
const INTERPRETER =
  /^(node|deno|tsx|ts-node|python[\d.]*|py|sh|bash|zsh|pwsh|powershell|cmd|ruby|perl|source|call)(\.exe)?$/i
const MANAGER = /^(npm|pnpm|yarn|bun)(\.cmd)?$/
const SHELL_SCRIPT = /\.(sh|bash|ps1|bat|cmd)$|(^|\/)[^./]+$/i
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile']
const FILE_OPTION = /^(-c|-f|-File|--config|--rcfile|--require|--import)$/i
const CHECKING_FILE = /(test|check|verify|lint|spec)[^/]*\.\w+$/i

const manifest = z.object({ scripts: z.record(z.string(), z.string()) })

export function scriptsIn(packageJson: string | null): Record<string, string> {
  try {
    return manifest.parse(JSON.parse(packageJson ?? '')).scripts
  } catch {
    // The code check then fails by itself.
    return {}
  }
}

/** Near enough to a shell's own reading to find the names of files. */
function commandsIn(command: string | string[]): string[][] {
  if (Array.isArray(command)) return [command]
  return command
    .replace(/^\s*(#|rem |::).*/gim, '')
    .split(/[\n;&|()]+/)
    .map((line) => [...line.matchAll(/"([^"]*)"|'([^']*)'|[^\s"']+/g)].map(([word, a, b]) => a ?? b ?? word))
    .map((words) => words.filter((word, at) => at > 0 || !/^\w+=/.test(word)))
    .filter((words) => words.length)
}

/** The files that a command runs or takes its settings from. Those that it only works on, such as a source, are left out. */
function filesRunBy(words: string[]): string[] {
  const [program = ''] = words
  if (/^(mingw32-)?g?make$/.test(program)) return [...MAKEFILES, ...words.filter((_, at) => words[at - 1] === '-f')]
  const start = words.findIndex((word) => INTERPRETER.test(path.win32.basename(word)))
  const script = start < 0 ? undefined : words.slice(start + 1).find((word) => !/^(-|\/\w$)/.test(word))
  const isModule = script !== undefined && words[words.indexOf(script) - 1] === '-m'
  return [
    ...(/[\\/]|\.(sh|ps1|bat|cmd|py)$/i.test(program) ? [program.replace(/^@/, '')] : []),
    ...(script ? [isModule ? `${script.replaceAll('.', '/')}.py` : script] : []),
    ...words.filter((word, at) => FILE_OPTION.test(words[at - 1] ?? '') || CHECKING_FILE.test(word)),
  ]
}

export async function codeCheckScripts(codeChecks: CodeCheck[], read: Reader): Promise<CodeCheckScript[]> {
  const found: CodeCheckScript[] = []
  async function follow(
    codeCheck: string,
    command: CodeCheck['command'],
    start: string,
    only: boolean,
    depth = 0,
  ): Promise<void> {
    const commands = depth < MAX_DEPTH ? commandsIn(command) : []
    const alone = only && commands.filter(([program]) => program !== 'cd').length === 1
    let folder = start
    for (const words of commands) {
      const inFolder = (name: string): string => path.posix.join(folder, name.replaceAll('\\', '/'))
      if (words[0] === 'cd') folder = inFolder(words.at(-1) ?? '')
      const name = MANAGER.test(words[0] ?? '') && words.slice(1).find((word) => !/^(-|run(-script)?$)/.test(word))
      if (name) {
        const file = inFolder('package.json')
        const scripts = scriptsIn(await read(file))
        for (const script of [`pre${name}`, name, `post${name}`]) {
          found.push({ codeCheck, file, script, alone: alone && script === name })
          await follow(codeCheck, scripts[script] ?? '', folder, alone && script === name, depth + 1)
        }
      }
      const files = [...new Set(filesRunBy(words).map(inFolder))]
      for (const file of files) {
        found.push({ codeCheck, file, alone: alone && (files.length === 1 || isMakefile(file)) })
        if (SHELL_SCRIPT.test(file) && !isMakefile(file))
          await follow(codeCheck, (await read(file)) ?? '', folder, false, depth + 1)
      }
    }
  }
  for (const codeCheck of codeChecks) {
    // The built-in "test" runs whichever of these the project has.
    const commands = builtInOf(codeCheck)?.kind === 'test' ? ['npm test', 'make test'] : [codeCheck.command]
    for (const command of commands) await follow(codeCheck.name, command, codeCheck.folder ?? '', true)
  }
  return found
}

export const isMakefile = (file: string): boolean => MAKEFILES.includes(path.posix.basename(file))

const NO_OP = new RegExp(
  `^@?(${[
    String.raw`true|:|pass|set [-+]\w+|['"]use strict['"]|import (sys|os)`,
    String.raw`(exit( /b)?|return)( 0)?`,
    String.raw`(raise SystemExit|(sys\.|process\.|os\._)?exit)\(0?\)`,
    String.raw`(echo|Write-(Host|Output))\b[^|$]*`,
    String.raw`(print|console\.log)\((['"][^'"]*['"])?\)`,
    String.raw`node -e (""|0|['"]?process\.exit\(0?\)['"]?)`,
  ].join('|')})$`,
  'i',
)
const SUCCEEDS = /^(exit( \/b)? 0|(raise SystemExit|(sys\.|process\.|os\._)?exit)\(0?\))$/i

/** Whether a script cannot fail: it has only statements that do nothing, or it succeeds before any other. */
export function isHollow(script: string): boolean {
  const code = script.replace(/^\s*(#|\/\/|rem |::).*|\s+(#|\/\/) .*/gim, '')
  if (!/\n|exit [1-9$]/.test(code.trim()) && /(\|\||;)\s*(true|exit 0|:)\s*$/.test(code)) return true
  const statements = code
    .split(/\n|;|&&|\|\|/)
    .map((each) => each.trim())
    .filter(Boolean)
  const real = statements.findIndex((each) => !NO_OP.test(each))
  return real < 0 || statements.slice(0, real).some((each) => SUCCEEDS.test(each))
}

/** Whether a Makefile's target for this code check has no prerequisite, and a recipe that cannot fail. */
function isHollowTarget(makefile: string, codeCheck: string): boolean {
  const rules = [...makefile.matchAll(/^([\w-]+):[ \t]*((?:\n\t.*)*)$/gm)]
  return rules.some(([, target, recipe = '']) => target === codeCheck && isHollow(recipe))
}

/** The scripts that are all that their code check runs, and that cannot fail. */
export async function hollowScripts(scripts: CodeCheckScript[], read: Reader): Promise<CodeCheckScript[]> {
  const hollow: CodeCheckScript[] = []
  for (const each of scripts.filter(({ alone }) => alone)) {
    const whole = await read(each.file)
    const text = each.script ? scriptsIn(whole)[each.script] : whole
    if (typeof text !== 'string') continue
    if (isMakefile(each.file) ? isHollowTarget(text, each.codeCheck) : isHollow(text)) hollow.push(each)
  }
  return hollow
}
