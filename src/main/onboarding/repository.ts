import { lstat, mkdtemp, rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { hasCode, ifPresent } from '../system/files'
import { type Git, GitError, hostGit, splitNul } from '../system/git'
import { describeSecrets, findSecrets, withoutSecrets } from '../system/secrets'
import { listSome } from '../../shared/words'

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply']

/** Git with filters off too, so that it runs none of the project's code. */
async function inertGit(root: string): Promise<Git> {
  // Writing an index can run a filter on any file in it, and each filter has to be switched off by name.
  const pattern = String.raw`^filter\..*\.(clean|smudge|process|required)$|^hook\..*\.command$`
  const keys = splitNul(await hostGit(root).ask(['config', '-z', '--name-only', '--get-regexp', pattern]))
  const before = Number(process.env.GIT_CONFIG_COUNT ?? 0)
  const env: Record<string, string> = { GIT_CONFIG_COUNT: String(before + keys.length) }
  keys.forEach((key, at) => {
    env[`GIT_CONFIG_KEY_${before + at}`] = key.replace(/\.command$/, '.enabled')
    env[`GIT_CONFIG_VALUE_${before + at}`] = /\.(required|command)$/.test(key) ? 'false' : ''
  })
  return hostGit(root, env)
}

/** A folder belongs to a repository above it only if that one tracks something in it. */
async function start(git: Git, root: string): Promise<boolean> {
  if ((await ifPresent(lstat(path.join(root, '.git')))) || (await git.ask(['ls-files', '-z']))) return false
  const branch = await git.ask(['config', 'init.defaultBranch'])
  await git.run([...(branch ? [] : ['-c', 'init.defaultBranch=main']), 'init', '--quiet', '--template='])
  return true
}

async function identity(git: Git): Promise<string[]> {
  const fallbacks = { 'user.name': 'Benchgate', 'user.email': process.env.EMAIL ?? 'benchgate@localhost' }
  const options: string[] = []
  for (const [key, value] of Object.entries(fallbacks))
    if (!(await git.ask(['config', key]))) options.push('-c', `${key}=${value}`)
  return options
}

/** Builds the commit in an index of its own, so that whatever the user has staged stays staged and uncommitted. */
async function commit(git: Git, files: string[], message: string): Promise<string> {
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'benchgate-index-'))
  try {
    const env = { GIT_INDEX_FILE: path.join(scratch, 'index') }
    const add = ['update-index', '--add', '--', ...files]
    const parent = await git.ask(['rev-parse', '--verify', '--quiet', 'HEAD'])
    if (parent) await git.run(['read-tree', parent], { env })
    await git.run(add, { env })
    const tree = await git.run(['write-tree'], { env })
    const args = [...(await identity(git)), 'commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree]
    const id = await git.run(args, { input: `${message}\n` })
    await git.run(add)
    await git.run(['update-ref', '-m', message, 'HEAD', id, parent ?? ''])
    return id
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}

function causeOf(error: unknown): string {
  if (hasCode(error, 'ENOENT')) return 'git is not installed'
  if (!(error instanceof GitError)) throw error
  return (error.output.split('\n')[0] ?? '').replace(/\.$/, '')
}

/**
 * Runs `git init` if needed, and commits only these files. An obstacle becomes a note, as does `litter` that git does
 * not ignore.
 */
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
    const gitDir = await git.run(['rev-parse', '--absolute-git-dir'])
    for (const mark of UNFINISHED)
      if (await ifPresent(lstat(path.join(gitDir, mark)))) return uncommitted('a merge or a rebase is under way')
    const ignoredOf = async (paths: string[]): Promise<string[]> =>
      splitNul(await git.ask(['check-ignore', '-z', '--stdin'], { input: paths.join('\0') }))
    const [ignored, ignoredLitter] = [await ignoredOf(files), await ignoredOf(litter)]
    const left = litter.filter((folder) => !ignoredLitter.includes(folder))
    if (left.length)
      done.notes.push(`Add ${left.join(', ')} to .gitignore, or the loop will commit what the code checks make there.`)
    if (ignored.length) done.notes.push(`Git ignores ${ignored.join(', ')}, so the commit leaves that out.`)
    const unignored = files.filter((file) => !ignored.includes(file))
    const secrets = await findSecrets(root, unignored)
    if (secrets.length) done.notes.push(`Left out of the commit: ${describeSecrets(secrets)}`)
    const wanted = withoutSecrets(unignored, secrets)
    if (wanted.length) done.commit = await commit(git, wanted, message)
    const loose = splitNul(await git.run(['ls-files', '-z', '--others', '--exclude-standard']))
    if (loose.length) {
      done.notes.push(
        `Git does not track ${listSome(loose, 3)}. Commit or ignore your own files before you start the loop.`,
      )
    }
    return done
  } catch (error) {
    return uncommitted(causeOf(error))
  }
}
