import { lstat, mkdtemp, rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { execa, ExecaError } from 'execa'
import { ifPresent } from '../system/files'

type Git = (args: string[], more?: { input?: string; env?: Record<string, string> }) => Promise<string>

const INERT = [
  `core.hooksPath=${os.devNull}`,
  'core.fsmonitor=false',
  'protocol.allow=never',
  'core.splitIndex=false',
  'core.longpaths=true',
]
const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply']

const orNull = (asking: Promise<string>): Promise<string | null> => asking.catch(() => null)
const listed = (output: string | null): string[] => output?.split('\0').filter(Boolean) ?? []

/** Git with no hook, monitor, filter or remote. It starts outside the folder, where Windows looks first for git.exe. */
async function inertGit(root: string): Promise<Git> {
  const base = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|WORK|INDEX|COMMON|OBJECT)/.test(name)),
  )
  const git: Git = async (args, { input = '', env } = {}) => {
    const options = { cwd: os.tmpdir(), input, env: { ...base, ...env }, extendEnv: false, windowsHide: true }
    return (await execa('git', ['-C', root, ...INERT.flatMap((each) => ['-c', each]), ...args], options)).stdout
  }
  // Writing an index can run a filter on any file in it, and each filter has to be switched off by name.
  const pattern = String.raw`^filter\..*\.(clean|smudge|process|required)$|^hook\..*\.command$`
  const keys = listed(await orNull(git(['config', '-z', '--name-only', '--get-regexp', pattern])))
  const before = Number(base.GIT_CONFIG_COUNT ?? 0)
  keys.forEach((key, at) => {
    base[`GIT_CONFIG_KEY_${before + at}`] = key.replace(/\.command$/, '.enabled')
    base[`GIT_CONFIG_VALUE_${before + at}`] = /\.(required|command)$/.test(key) ? 'false' : ''
  })
  base.GIT_CONFIG_COUNT = String(before + keys.length)
  return git
}

/** A folder belongs to a repository above it only if that one tracks something in it. */
async function start(git: Git, root: string): Promise<boolean> {
  if ((await ifPresent(lstat(path.join(root, '.git')))) || (await orNull(git(['ls-files', '-z'])))) return false
  const branch = await orNull(git(['config', 'init.defaultBranch']))
  await git([...(branch ? [] : ['-c', 'init.defaultBranch=main']), 'init', '--quiet', '--template='])
  return true
}

async function identity(git: Git): Promise<string[]> {
  const fallbacks = { 'user.name': 'Benchgate', 'user.email': process.env.EMAIL ?? 'benchgate@localhost' }
  const options: string[] = []
  for (const [key, value] of Object.entries(fallbacks))
    if (!(await orNull(git(['config', key])))) options.push('-c', `${key}=${value}`)
  return options
}

/** Builds the commit in an index of its own, so that whatever the user has staged stays staged and uncommitted. */
async function commit(git: Git, files: string[], message: string): Promise<string> {
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'benchgate-index-'))
  try {
    const env = { GIT_INDEX_FILE: path.join(scratch, 'index') }
    const add = ['update-index', '--add', '--', ...files]
    const parent = await orNull(git(['rev-parse', '--verify', '--quiet', 'HEAD']))
    if (parent) await git(['read-tree', parent], { env })
    await git(add, { env })
    const tree = await git(['write-tree'], { env })
    const args = [...(await identity(git)), 'commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree]
    const id = await git(args, { input: `${message}\n` })
    await git(add)
    await git(['update-ref', '-m', message, 'HEAD', id, parent ?? ''])
    return id
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}

function causeOf(error: unknown): string {
  if (!(error instanceof ExecaError)) throw error
  return error.code === 'ENOENT'
    ? 'git is not installed'
    : (String(error.stderr).split('\n')[0] ?? '').replace(/\.$/, '')
}

/** Starts git if need be, and commits these files alone. What stands in the way becomes a note, as does `litter` that git does not ignore. */
export async function commitFiles(
  root: string,
  files: string[],
  message: string,
  litter: string[] = [],
): Promise<{ started: boolean; commit: string | null; notes: string[] }> {
  const done = { started: false, commit: null as string | null, notes: [] as string[] }
  const uncommitted = (cause: string): typeof done => ({
    ...done,
    notes: [`Nothing was committed: ${cause}. Commit the new files yourself before you start the loop.`],
  })
  try {
    const git = await inertGit(root)
    done.started = await start(git, root)
    const gitDir = await git(['rev-parse', '--absolute-git-dir'])
    for (const mark of UNFINISHED)
      if (await ifPresent(lstat(path.join(gitDir, mark)))) return uncommitted('a merge or a rebase is under way')
    const ignoredOf = async (paths: string[]): Promise<string[]> =>
      listed(await orNull(git(['check-ignore', '-z', '--stdin'], { input: paths.join('\0') })))
    const [ignored, swept] = [await ignoredOf(files), await ignoredOf(litter)]
    const left = litter.filter((folder) => !swept.includes(folder))
    if (left.length)
      done.notes.push(`Add ${left.join(', ')} to .gitignore, or the loop will commit what the gates make there.`)
    if (ignored.length) done.notes.push(`Git ignores ${ignored.join(', ')}, so the commit leaves that out.`)
    const wanted = files.filter((file) => !ignored.includes(file))
    if (wanted.length) done.commit = await commit(git, wanted, message)
    const loose = listed(await git(['ls-files', '-z', '--others', '--exclude-standard']))
    if (loose.length) {
      const some = `${loose.slice(0, 3).join(', ')}${loose.length > 3 ? ` and ${loose.length - 3} more` : ''}`
      done.notes.push(`Git does not track ${some}. Commit or ignore your own files before you start the loop.`)
    }
    return done
  } catch (error) {
    return uncommitted(causeOf(error))
  }
}
