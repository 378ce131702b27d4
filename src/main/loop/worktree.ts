import { cp, mkdir, readdir, rm } from 'node:fs/promises'
import path from 'node:path'
import PQueue from 'p-queue'
import { BenchError } from '../../shared/errors'
import { ifPresent, sha256 } from '../system/files'
import { withoutSecrets } from '../system/secrets'
import { takeBackMarked } from './agent-commits'
import { runCodeChecks } from './code-checks'
import { Repo } from './repo'
import type { ActiveLoop } from './active-loop'

/** git does not lock its list of worktrees reliably, so changes to it are queued. */
const turns = new PQueue({ concurrency: 1 })

const folderOf = ({ store }: ActiveLoop): string => path.join(store.folder, 'worktrees')

/** A branch, checked out in a folder of the station's. An agent that works there cannot write the workspace. */
export class Worktree {
  readonly repo: Repo

  private constructor(
    private readonly loop: ActiveLoop,
    cwd: string,
  ) {
    this.repo = new Repo(loop.sandbox, cwd)
  }

  /** Gives a job a worktree of `branch`, which is made at `base` if it is new. The branch keeps all that the job left. */
  static async during<T>(loop: ActiveLoop, branch: string, base: string, job: (repo: Repo) => Promise<T>): Promise<T> {
    const worktree = new Worktree(loop, path.join(folderOf(loop), sha256(branch).slice(0, 10)))
    try {
      await turns.add(() => worktree.add(branch, base))
      await worktree.setUp()
      return await job(worktree.repo)
    } finally {
      await worktree.close()
    }
  }

  /** Saves and removes the worktrees that a crash left behind. */
  static async sweep(loop: ActiveLoop): Promise<void> {
    for (const name of (await ifPresent(readdir(folderOf(loop)))) ?? []) {
      await new Worktree(loop, path.join(folderOf(loop), name)).close()
    }
  }

  private async add(branch: string, base: string): Promise<void> {
    const { repo, loop } = this
    await mkdir(repo.cwd, { recursive: true })
    const { code } = await loop.repo.attempt(['show-ref', '--verify', '--quiet', `refs/heads/${branch}`])
    const what = code === 0 ? [repo.cwd, branch] : ['--no-track', '-b', branch, repo.cwd, base]
    // Locked, because git in another sandbox cannot see its folder and would prune it.
    await repo.run(['-C', loop.root, 'worktree', 'add', '--quiet', '--lock', ...what])
  }

  /** A new checkout lacks what git ignores, such as installed packages. */
  private async setUp(): Promise<void> {
    const { sandbox, config, signal, store } = this.loop
    if (!config.worktreeSetup) return
    const codeChecks = [{ name: 'worktree_setup', command: config.worktreeSetup }]
    const job = { cwd: this.repo.cwd, names: ['worktree_setup'], signal, store }
    const [result] = await runCodeChecks(sandbox, { ...config, codeChecks }, job)
    if (!result?.passed)
      throw new BenchError('input', `worktree_setup failed: ${result?.output}`, 'Correct it in loop.yaml.')
  }

  private async close(): Promise<void> {
    const { repo, loop } = this
    const entries = (await ifPresent(readdir(repo.cwd))) ?? []
    if (entries.length) await this.save()
    await rm(repo.cwd, { recursive: true, force: true, maxRetries: 5 })
    await turns.add(() => loop.repo.attempt(['worktree', 'remove', '--force', '--force', repo.cwd]))
  }

  /** Unstages each file that holds a secret, and copies it to the station. Gives the paths that are left to commit. */
  private async setSecretsAside(): Promise<string[]> {
    const { repo, loop } = this
    const dirty = await repo.dirty()
    const secrets = await repo.secretsIn(dirty)
    if (secrets.length === 0) return dirty
    const files = [...new Set(secrets.map(({ file }) => file))]
    const folder = path.join(loop.store.folder, 'undone', `${loop.run.id}-${path.basename(repo.cwd)}`)
    for (const file of files) await cp(path.join(repo.cwd, file), path.join(folder, file))
    await repo.run(['reset', '--quiet', '--', ...files])
    loop.run.iterations
      .findLast(({ changes }) => changes.some((change) => files.includes(change.path)))
      ?.reasons.push(`${files.join(', ')} may hold a secret, and is on no branch. A copy is in ${folder}.`)
    return withoutSecrets(dirty, secrets)
  }

  /** A checkout whose work cannot be committed is left where it is. */
  private async save(): Promise<void> {
    const { repo } = this
    const gitFolder = await repo.run(['rev-parse', '--absolute-git-dir'])
    // Whatever held this lock has been ended by now.
    if (path.dirname(path.resolve(gitFolder)) === path.join(this.loop.sandbox.gitFolder ?? '', 'worktrees')) {
      await rm(path.join(gitFolder, 'index.lock'), { force: true })
    }
    const attached = (await repo.attempt(['symbolic-ref', '--quiet', 'HEAD'])).code === 0
    await takeBackMarked(repo)
    await repo.run(['add', '--all'])
    const refusal = await repo.commit('Save unfinished work', await this.setSecretsAside(), { hooks: false, all: true })
    if (refusal)
      throw new BenchError('internal', `The work in ${repo.cwd} could not be saved: ${refusal}`, 'Commit it there.')
    if (!attached) await repo.keep((await repo.head()) ?? 'HEAD')
  }
}
