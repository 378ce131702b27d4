import { existsSync } from 'node:fs'
import { readFile, realpath } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import which from 'which'
import { BenchError } from '../../shared/errors'
import { ifPresent } from './files'
import { type ProgramResult, runUtility } from './spawn'

/** Found once, since a confined agent may be able to write a folder on PATH. */
const GIT = (process.platform === 'linux' && which.sync('git', { nothrow: true })) || 'git'

const SUBMODULE = '160000'

const SETTINGS = [
  // A repository's monitor is a program that even a read-only command would start.
  'core.fsmonitor=false',
  // Git for Windows otherwise stops at 260 characters, and a worktree's own path takes a third of them.
  'core.longpaths=true',
  'core.quotePath=false',
  'gc.auto=0',
  'maintenance.auto=false',
]
const UNATTENDED = { GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: 'true', GIT_OPTIONAL_LOCKS: '0' }
const NO_HOOKS_OR_REMOTES = [`core.hooksPath=${os.devNull}`, 'protocol.allow=never', 'core.splitIndex=false']

export interface GitOptions {
  input?: string
  /** Added to the environment. */
  env?: Record<string, string>
  signal?: AbortSignal
}

export class GitError extends BenchError {
  constructor(readonly output: string) {
    super('internal', `git failed: ${output.slice(-1000)}`, 'Fix the repository, and start the loop again.')
  }
}

/** The entries of what git prints with `-z`. */
export const splitNul = (output: string | null): string[] => output?.split('\0').filter(Boolean) ?? []

/** Every git command goes through this class. `start` decides where git runs, and `settings` are passed with `-c`. */
export class Git {
  constructor(
    private readonly start: (args: string[], options: GitOptions) => Promise<ProgramResult>,
    private readonly settings: string[] = [],
  ) {}

  /** Rejects only if git cannot be started. */
  attempt(args: string[], options: GitOptions = {}): Promise<ProgramResult> {
    const settings = [...SETTINGS, ...this.settings].flatMap((setting) => ['-c', setting])
    return this.start([...settings, ...args], { ...options, env: { ...UNATTENDED, ...options.env } })
  }

  /** What git printed, less the last line end. Throws if it failed. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(args, options)
    if (code !== 0) throw new GitError((stderr || stdout).trim())
    return stdout.replace(/\n$/, '')
  }

  /** For a question that git answers with "no" by failing. Null then, and when git is missing. */
  ask(args: string[], options?: GitOptions): Promise<string | null> {
    return this.run(args, options).catch(() => null)
  }
}

/** Git outside any sandbox, with hooks and remotes off. A command that writes an index would still run filters. */
export function hostGit(folder: string, variables: Record<string, string> = {}): Git {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|WORK|INDEX|COMMON|OBJECT)/.test(name))
  const base = { ...Object.fromEntries(inherited), ...variables }
  return new Git(
    (args, { input, env }) => runUtility([GIT, '-C', folder, ...args], { input, env: { ...base, ...env } }),
    NO_HOOKS_OR_REMOTES,
  )
}

/** As in "git version 2.39.5". Null when there is no git. */
export function gitVersion(): Promise<string | null> {
  return hostGit(os.tmpdir()).ask(['version'])
}

/** Whether a folder, or one above it, has a `.git`. To ask git takes a process, which is slow on Windows. */
export async function mayBeInRepository(folder: string): Promise<boolean> {
  for (let at = (await ifPresent(realpath(folder))) ?? folder; ; at = path.dirname(at)) {
    if (existsSync(path.join(at, '.git'))) return true
    if (at === path.dirname(at)) return false
  }
}

/**
 * The paths under a folder that git does not ignore. A nested repository's ends in a slash, as does a
 * folder that git could not list.
 * Null outside a repository, or in a folder that it ignores. `except` is a folder in it that is left out.
 */
export async function unignoredPaths(folder: string, except?: string): Promise<string[] | null> {
  // This runs at each reading of a workspace, so the top of a repository, which no parent can ignore, asks git once.
  // The ceiling keeps git from going on to a parent's repository if `.git` turns out to be none.
  const isTop = existsSync(path.join(folder, '.git'))
  if (!isTop && !(await mayBeInRepository(folder))) return null
  const git = hostGit(folder, isTop ? { GIT_CEILING_DIRECTORIES: path.dirname(folder) } : {})
  // The first keeps git from walking the folder, and the second from listing what it tracks there.
  const leftOut = except ? [...(isTop ? [`--exclude=/${except}/`] : []), '--', `:(exclude)${except}/`] : []
  const listed = await git
    .attempt(['ls-files', '-z', '--stage', '--others', '--exclude-standard', ...leftOut], {
      env: { LC_ALL: 'C', GIT_LITERAL_PATHSPECS: '0' },
    })
    // Git is not installed.
    .catch(() => null)
  if (listed?.code !== 0) return null
  if (!isTop && (await git.ask(['check-ignore', '--no-index', '.'])) !== null) return null
  const pathOf = (entry: string): string => {
    const [staged = '', mode] = /^(\d{6}) [0-9a-f]{40,} \d\t/.exec(entry) ?? []
    return entry.slice(staged.length) + (mode === SUBMODULE ? '/' : '')
  }
  const unlisted = [...listed.stderr.matchAll(/could not open directory '(.+\/)': /g)].flatMap(([, name]) => name ?? [])
  return [...new Set([...splitNul(listed.stdout).map(pathOf), ...unlisted])]
}

/** The repository's own folder, which its worktrees share. Null outside a repository. */
export async function gitFolderOf(folder: string): Promise<string | null> {
  const found = await hostGit(folder).ask(['rev-parse', '--git-common-dir'])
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
