import path from 'node:path'
import which from 'which'
import { BenchError } from '../../../../shared/errors'
import { runProgram } from '../../../system/program'
import type { ActiveLoop } from '../../active-loop'
import type { ProgramResult } from '../../../system/spawn'
import { searchPathOf } from '../../../system/windows'

const LIMIT_MS = 10 * 60_000
/** Variables that would point git at another repository, or change what gh prints. */
const DROPPED =
  /^(PATH|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|TRACE.*|CURL_VERBOSE)|(GH_)?DEBUG|GH_FORCE_TTY|CLICOLOR_FORCE)$/i
const UNATTENDED = {
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  NO_COLOR: '1',
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_TELEMETRY: 'false',
}
const SOURCES = { git: 'Install it.', gh: 'Install it from https://cli.github.com, and run `gh auth login`.' }

export interface UnconfinedOptions {
  input?: string
  env?: NodeJS.ProcessEnv
}

/** A failed program's error text, without any password in a URL. */
export const errorTextOf = ({ stderr, stdout }: ProgramResult): string =>
  (stderr || stdout)
    .replace(/(?<=:\/\/)[^/\s]*@/g, '')
    .trim()
    .slice(-1000) || 'It gave no answer.'

/** Runs git or gh with the user's logins, and so unconfined. Neither the program nor its folder is in the workspace. */
export async function runUnconfined(
  loop: ActiveLoop,
  name: 'git' | 'gh',
  args: string[],
  options: UnconfinedOptions = {},
): Promise<ProgramResult> {
  const { sandbox, store, root } = loop
  const PATH = searchPathOf(sandbox.userEnv)
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && /^\.\.([\\/]|$)|^\w:|^\\\\/.test(path.relative(root, folder)))
    .join(path.delimiter)
  // On Windows, `which` also looks in the current folder.
  const found = (await which(name, { path: PATH, all: true, nothrow: true })) ?? []
  const program = found.find((file) => path.relative(root, path.dirname(file)) !== '')
  if (!program) throw new BenchError('input', `Pull requests need ${name}, which is not installed.`, SOURCES[name])

  const inherited = Object.fromEntries(Object.entries(sandbox.userEnv).filter(([key]) => !DROPPED.test(key)))
  const late = new AbortController()
  const timer = setTimeout(() => late.abort(), LIMIT_MS)
  const result = await runProgram([program, ...args], {
    cwd: store.folder,
    mounts: null,
    input: options.input,
    env: { ...inherited, PATH, ...UNATTENDED, ...options.env },
    signal: AbortSignal.any([loop.signal, late.signal]),
  }).finally(() => clearTimeout(timer))
  loop.signal.throwIfAborted()
  return result
}
