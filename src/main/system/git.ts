import { execFile } from 'node:child_process'
import { readFile, realpath } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { promisify } from 'node:util'
import which from 'which'

/** Found once, since a confined agent may be able to write a folder on PATH. */
const GIT = (process.platform === 'linux' && which.sync('git', { nothrow: true })) || 'git'

const SUBMODULE = '160000'

/**
 * Runs one of git's read-only commands. Null when git is missing, or refuses.
 * A repository's `core.fsmonitor` is the one helper that these would start, so it is overridden; and the working
 * folder is not the workspace, where Windows would look for git.exe first.
 */
async function ask(folder: string, args: string[]): Promise<string | null> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|WORK|INDEX)/.test(name)))
  const options = { cwd: os.tmpdir(), env, maxBuffer: 2 ** 28, windowsHide: true }
  const command = [
    '-C',
    folder,
    '-c',
    'core.fsmonitor=false',
    '-c',
    'core.longpaths=true',
    '--no-optional-locks',
    ...args,
  ]
  return promisify(execFile)(GIT, command, options).then(
    ({ stdout }) => stdout,
    () => null,
  )
}

/** As in "git version 2.39.5". Null when there is no git. */
export async function gitVersion(): Promise<string | null> {
  return (await ask(os.tmpdir(), ['version']))?.trim() ?? null
}

/** The paths under a folder that git does not ignore, a repository's with a slash. Null where git has no say there. */
export async function unignoredPaths(folder: string): Promise<string[] | null> {
  const [listed, ignoredByParent] = await Promise.all([
    ask(folder, ['ls-files', '-z', '--stage', '--others', '--exclude-standard']),
    ask(folder, ['rev-parse', '--show-prefix']).then((prefix) =>
      prefix?.trim() ? ask(folder, ['check-ignore', '--no-index', '.']) : null,
    ),
  ])
  if (listed === null || ignoredByParent !== null) return null
  const pathOf = (entry: string): string => {
    const [staged = '', mode] = /^(\d{6}) [0-9a-f]{40,} \d\t/.exec(entry) ?? []
    return entry.slice(staged.length) + (mode === SUBMODULE ? '/' : '')
  }
  return [...new Set(listed.split('\0').filter(Boolean).map(pathOf))]
}

/** The repository's own folder, which its worktrees share. Null outside a repository. */
export async function gitFolderOf(folder: string): Promise<string | null> {
  const found = (await ask(folder, ['rev-parse', '--git-common-dir']))?.trim()
  return found ? realpath(path.resolve(folder, found)) : null
}

/** The main checkout of a linked worktree, or else the folder itself. */
export async function mainCheckout(folder: string): Promise<string> {
  const follow = async (base: string, name: string): Promise<string> =>
    realpath(path.resolve(base, (await readFile(path.join(base, name), 'utf8')).replace(/^gitdir:/, '').trim()))
  try {
    const gitDir = await follow(folder, '.git')
    const common = await follow(gitDir, 'commondir')
    // Any folder can claim to be a worktree. It is one only if the repository names it back.
    const registered =
      path.dirname(gitDir) === path.join(common, 'worktrees') && path.dirname(await follow(gitDir, 'gitdir')) === folder
    return registered && path.basename(common) === '.git' ? path.dirname(common) : folder
  } catch {
    return folder
  }
}
