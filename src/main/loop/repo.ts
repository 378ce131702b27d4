import { randomUUID } from 'node:crypto'
import path from 'node:path'
import { BenchError } from '../../shared/errors'
import type { Change, Diff } from '../../shared/model/gate'
import { diffOf, MAX_DIFF_BYTES } from '../workspace/candidate/diff'
import { hasCode } from '../system/files'
import { Git, splitNul } from '../system/git'
import { describeSecrets, findSecrets, maskSecrets, type Secret } from '../system/secrets'
import type { Sandbox } from './sandbox'

const KINDS: Record<string, Change['kind']> = { A: 'added', D: 'removed' }

export interface CommitOptions {
  hooks?: boolean
  /** The paths are all that has changed. Only such a commit can conclude a merge. */
  all?: boolean
  signal?: AbortSignal
}

/** One checkout. Hooks, filters and helpers are the workspace's own code, so git always runs in the sandbox. */
export class Repo extends Git {
  /** An index of its own, so that a tree can be taken without touching what the user has staged. */
  private readonly index: string
  private lastTree = ''
  private identity: Promise<string[]> | undefined

  constructor(
    private readonly sandbox: Sandbox,
    readonly cwd: string = sandbox.root,
  ) {
    super((args, options) =>
      sandbox.run(['git', '--literal-pathspecs', ...args], { ...options, cwd, isGit: true }).catch((error: unknown) => {
        throw hasCode(error, 'ENOENT') ? new BenchError('input', 'The loop needs git.', 'Install it.') : error
      }),
    )
    this.index = path.join(sandbox.scratch, `index-${randomUUID()}`)
  }

  /** Options that let git commit when no name is configured, or when the sandbox hides the signing key. */
  async committer(): Promise<string[]> {
    this.identity ??= this.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']).then(({ code }) => [
      ...(code === 0 ? [] : ['-c', 'user.name=Benchgate', '-c', 'user.email=benchgate@localhost']),
      ...(this.sandbox.confined ? ['-c', 'commit.gpgSign=false'] : []),
    ])
    return this.identity
  }

  /** Null before the first commit. */
  async head(): Promise<string | null> {
    return (await this.attempt(['rev-parse', '--verify', '--quiet', 'HEAD'])).stdout.trim() || null
  }

  /** Whether a branch, or a detached HEAD, still leads to a commit. */
  async isReached(commit: string): Promise<boolean> {
    const { stdout } = await this.attempt(['rev-list', '--max-count=1', commit, '--not', '--branches', 'HEAD', '--'])
    return stdout === ''
  }

  /** Creates a branch at a commit, and returns its name. */
  async keep(commit: string): Promise<string> {
    const name = `benchgate/saved-${commit.slice(0, 10)}`
    await this.run(['branch', '--force', '--no-track', name, commit])
    return name
  }

  /** The paths that differ from the last commit. Changes inside a submodule do not count. */
  async dirty(): Promise<string[]> {
    const options = ['--porcelain=v2', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=dirty']
    const entries = splitNul(await this.run(['status', ...options, '--', '.']))
    if (entries.some((entry) => entry.startsWith('u '))) {
      throw new BenchError('input', 'A merge has conflicts that are not resolved.', 'Finish it or abort it.')
    }
    // git gives these paths from the top of the repository, which may be above the workspace.
    const prefix = entries.length ? await this.prefix() : ''
    return entries.map((entry) => entry.replace(/^(\? |1( \S+){7} )/, '').slice(prefix.length))
  }

  private prefixed: Promise<string> | undefined

  /** The workspace's path in the repository, ending in a slash; empty at its top. */
  prefix(): Promise<string> {
    return (this.prefixed ??= this.run(['rev-parse', '--show-prefix']))
  }

  async requireTop(): Promise<void> {
    if (!(await this.prefix())) return
    const next = 'Use the sequential pattern, or give the project a repository of its own.'
    throw new BenchError('input', 'This pattern needs the workspace to be the top of its repository.', next)
  }

  /** The id of a tree that holds the folder as it is now, committed or not. */
  async tree(): Promise<string> {
    const job = { env: { GIT_INDEX_FILE: this.index } }
    // A nested repository with no commit cannot be added, and is no reason to stop.
    const { stdout: added } = await this.attempt(['add', '--all', '--verbose', '--ignore-errors', '--', '.'], job)
    if (added || !this.lastTree) this.lastTree = await this.run(['write-tree'], job)
    return this.lastTree
  }

  async changes(before: string, after: string): Promise<Change[]> {
    if (before === after) return []
    const parts = splitNul(await this.run(['diff-tree', '-r', '-z', '--relative', '--name-status', before, after]))
    return parts.flatMap((kind, at) => (at % 2 ? [] : [{ path: parts[at + 1] ?? '', kind: KINDS[kind] ?? 'changed' }]))
  }

  /** Empty for a file that the tree lacks, and null for one that is binary or very large. */
  async textIn(tree: string, file: string): Promise<string | null> {
    const { stdout } = await this.attempt(['cat-file', 'blob', `${tree}:./${file}`])
    return stdout.length > MAX_DIFF_BYTES || stdout.includes('\0') ? null : stdout.replaceAll('\r\n', '\n')
  }

  async diff(before: string, after: string, file: string): Promise<Diff> {
    return diffOf(file, await this.textIn(before, file), await this.textIn(after, file))
  }

  /** The secrets that a commit of these paths would add. */
  async secretsIn(paths: string[]): Promise<Secret[]> {
    return paths.length ? findSecrets(this.cwd, paths, async (file) => (await this.textIn('HEAD', file)) ?? '') : []
  }

  async restore(tree: string, paths: string[]): Promise<void> {
    const env = { GIT_INDEX_FILE: this.index }
    this.lastTree = ''
    await this.run(['checkout', tree, '--pathspec-from-file=-', '--pathspec-file-nul'], {
      env,
      input: paths.join('\0'),
    })
  }

  /** Deletes files that the last call of `tree` included. */
  async remove(paths: string[]): Promise<void> {
    this.lastTree = ''
    const job = { env: { GIT_INDEX_FILE: this.index }, input: paths.join('\0') }
    await this.run(['rm', '--quiet', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'], job)
  }

  /** Puts a branch at a commit of these paths on top of HEAD. The checkout and its branch stay as they are. */
  async copyTo(branch: string, message: string, paths: string[]): Promise<void> {
    const [env, head] = [{ GIT_INDEX_FILE: `${this.index}-copy` }, await this.head()]
    await this.run(['read-tree', head ?? '--empty'], { env })
    await this.attempt(['update-index', '--add', '--remove', '-z', '--stdin'], { env, input: `${paths.join('\0')}\0` })
    const tree = await this.run(['write-tree'], { env })
    const args = ['commit-tree', '--no-gpg-sign', ...(head ? ['-p', head] : []), '-m', message, tree]
    await this.run(['branch', '--force', '--no-track', branch, await this.run([...(await this.committer()), ...args])])
  }

  /** Commits these paths alone. Gives why not, if one holds a secret or git or a hook refuses, and otherwise null. */
  async commit(
    message: string,
    paths: string[],
    { hooks = true, all = false, signal }: CommitOptions = {},
  ): Promise<string | null> {
    if (paths.length === 0) return null
    const secrets = await this.secretsIn(paths)
    if (secrets.length) return describeSecrets(secrets)
    const input = paths.map((each) => `${each}\0`).join('')
    await this.attempt(['update-index', '--add', '--remove', '-z', '--stdin'], { input })
    const options = [
      ...(hooks ? [] : ['--no-verify']),
      ...(all ? [] : ['--pathspec-from-file=-', '--pathspec-file-nul']),
    ]
    const args = [
      ...(await this.committer()),
      'commit',
      '--quiet',
      '--allow-empty',
      '-m',
      await maskSecrets(message),
      ...options,
    ]
    const { code, stdout, stderr } = await this.attempt(args, { input, signal })
    return code === 0 ? null : (stdout + stderr).trim().slice(-4000) || 'git commit was refused.'
  }
}
