import { copyFile, rm } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../../../shared/errors'
import { ifPresent } from '../../../system/files'
import { Git } from '../../../system/git'
import type { ActiveLoop } from '../../active-loop'
import type { ProgramResult } from '../../../system/spawn'
import { addressOf } from './address'
import { GitHub } from './github'
import { errorTextOf, runUnconfined } from './unconfined'

const SETTINGS = [
  'credential.helper=',
  'credential.helper=!gh auth git-credential',
  'protocol.ext.allow=never',
  'fetch.writeCommitGraph=false',
  'push.followTags=false',
]

/** The workspace's remote, at GitHub. Its addresses are read once, before any agent has run. */
export class Remote {
  private constructor(
    private readonly loop: ActiveLoop,
    readonly name: string,
    private readonly urls: { fetch: string; push: string },
    readonly github: GitHub,
  ) {}

  /** Null when the repository has no remote. */
  static async find(loop: ActiveLoop, branch: string): Promise<Remote | null> {
    const ask = async (...args: string[]): Promise<string> => (await loop.repo.attempt(args)).stdout.trim()
    const names = (await ask('remote')).split('\n').filter(Boolean)
    const name = [await ask('config', `branch.${branch}.remote`), 'origin', ...names].find((each) =>
      names.includes(each),
    )
    if (name === undefined) return null
    const urls = {
      fetch: await ask('remote', 'get-url', '--', name),
      push: await ask('remote', 'get-url', '--push', '--', name),
    }
    const { userEnv } = loop.sandbox
    const address = addressOf(urls.fetch, userEnv) ?? addressOf(await ask('config', `remote.${name}.url`), userEnv)
    if (!address) {
      const next = 'Use another pattern, or remove the remote so that the code checks stand in for CI.'
      throw new BenchError('input', `The remote ${name} is not a repository at GitHub.`, next)
    }
    return new Remote(loop, name, urls, await GitHub.connect(loop, address))
  }

  /**
   * Runs a job's git commands in an empty repository in the station, which shares only the workspace's objects. So the
   * workspace's hooks, helpers and configuration are never read while git has the user's login.
   */
  private async relay<T>(job: (git: (...args: string[]) => Promise<ProgramResult>) => Promise<T>): Promise<T> {
    const { loop } = this
    const [folder, own] = [path.join(loop.store.folder, 'relay.git'), loop.sandbox.gitFolder ?? '']
    const settings = [...SETTINGS, `core.hooksPath=${path.join(folder, 'none')}`]
    const git = new Git((args, options) => runUnconfined(loop, 'git', args, options), settings)
    const env = { GIT_DIR: folder, GIT_OBJECT_DIRECTORY: path.join(own, 'objects'), LC_ALL: 'C' }
    const clear = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 })
    await clear()
    try {
      await git.attempt(['init', '--quiet', '--bare', '--template=', folder])
      await ifPresent(copyFile(path.join(own, 'shallow'), path.join(folder, 'shallow')))
      return await job((...args) => git.attempt(args, { env }))
    } finally {
      await clear()
    }
  }

  private failure(what: string, finished: ProgramResult): BenchError {
    const said = errorTextOf(finished)
    const next = /without .workflows?. (scope|permission)/.test(said)
      ? `${this.github.addWorkflowScope} Then start the loop again.`
      : 'Remove the cause, and start the loop again.'
    return new BenchError('input', `git could not ${what}: ${said}`, next)
  }

  /** Whether a push uses gh's login. */
  get pushesWithToken(): boolean {
    return /^https?:\/\/(?![^/]*:[^/]*@)/i.test(this.urls.push)
  }

  /** The remote-tracking ref of a branch. */
  refOf(branch: string): string {
    return `refs/remotes/${this.name}/${branch}`
  }

  private async track(branch: string, commit: string | null): Promise<void> {
    const ref = this.refOf(branch)
    await this.loop.repo.run(['update-ref', ...(commit ? [ref, commit] : ['-d', ref])])
  }

  /** The branch's commit at the remote. Null when it has no such branch. */
  async fetch(branch: string): Promise<string | null> {
    const head = await this.loop.repo.head()
    const commit = await this.relay(async (git) => {
      // Without a ref, the empty repository would be sent the whole history.
      if (head) await git('update-ref', 'refs/heads/have', head)
      const fetched = await git(
        'fetch',
        '--quiet',
        '--no-tags',
        '--no-recurse-submodules',
        '--',
        this.urls.fetch,
        `+refs/heads/${branch}:refs/fetched`,
      )
      if (fetched.code === 0) return (await git('rev-parse', 'refs/fetched')).stdout.trim()
      if (fetched.stderr.includes("couldn't find remote ref")) return null
      throw this.failure(`fetch ${branch}`, fetched)
    })
    await this.track(branch, commit)
    return commit
  }

  async fetchBase(branch: string): Promise<string> {
    const commit = await this.fetch(branch)
    if (commit) return commit
    throw new BenchError(
      'input',
      `${this.name} has no branch ${branch} to merge into.`,
      `Run \`git push -u ${this.name} ${branch}\`.`,
    )
  }

  /**
   * A null commit deletes the branch. With `over`, the push is forced, but only if the branch is still at that commit.
   */
  async push(branch: string, commit: string | null, over?: string | null): Promise<void> {
    const ref = `refs/heads/${branch}`
    const lease = over ? [`--force-with-lease=${ref}:${over}`] : []
    const pushed = await this.relay((git) =>
      git('push', '--quiet', '--recurse-submodules=no', ...lease, '--', this.urls.push, `${commit ?? ''}:${ref}`),
    )
    if (pushed.code !== 0) throw this.failure(`push ${branch}`, pushed)
    await this.track(branch, commit)
  }
}
