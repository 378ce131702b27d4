import { mkdir, readdir, rm } from 'node:fs/promises'
import path from 'node:path'
import PQueue from 'p-queue'
import { BenchError } from '../../shared/errors'
import { ifPresent, sha256 } from '../system/files'
import { runGates } from './gates'
import { Repo } from './repo'
import type { Session } from './session'

/** git locks the repository's list of worktrees badly, so changes to it take turns. */
const turns = new PQueue({ concurrency: 1 })

const folderOf = ({ store }: Session): string => path.join(store.folder, 'worktrees')

/** A branch, checked out in a folder of the station's. An agent that works there cannot write the workspace. */
export class Worktree {
  readonly repo: Repo

  private constructor(
    private readonly session: Session,
    cwd: string,
  ) {
    this.repo = new Repo(session.workshop, cwd)
  }

  /** Gives a job a worktree of `branch`, which is made at `base` if it is new. The branch keeps all that the job left. */
  static async during<T>(session: Session, branch: string, base: string, job: (repo: Repo) => Promise<T>): Promise<T> {
    const worktree = new Worktree(session, path.join(folderOf(session), sha256(branch).slice(0, 10)))
    try {
      await turns.add(() => worktree.add(branch, base))
      await worktree.setUp()
      return await job(worktree.repo)
    } finally {
      await worktree.close()
    }
  }

  /** Saves and removes the worktrees that a crash left behind. */
  static async sweep(session: Session): Promise<void> {
    for (const name of (await ifPresent(readdir(folderOf(session)))) ?? []) {
      await new Worktree(session, path.join(folderOf(session), name)).close()
    }
  }

  private async add(branch: string, base: string): Promise<void> {
    const { repo, session } = this
    await mkdir(repo.cwd, { recursive: true })
    const { code } = await session.repo.attempt(['show-ref', '--verify', '--quiet', `refs/heads/${branch}`])
    const what = code === 0 ? [repo.cwd, branch] : ['--no-track', '-b', branch, repo.cwd, base]
    // Locked, since to git in another sandbox its folder seems to have gone.
    await repo.git(['-C', session.root, 'worktree', 'add', '--quiet', '--lock', ...what])
  }

  /** A new checkout lacks what git ignores, such as installed packages. */
  private async setUp(): Promise<void> {
    const { workshop, config, signal } = this.session
    if (!config.worktreeSetup) return
    const gates = [{ name: 'worktree_setup', command: config.worktreeSetup }]
    const [result] = await runGates(workshop, { ...config, gates }, { cwd: this.repo.cwd, signal })
    if (!result?.passed)
      throw new BenchError('input', `worktree_setup failed: ${result?.output}`, 'Correct it in loop.yaml.')
  }

  private async close(): Promise<void> {
    const { repo, session } = this
    const entries = (await ifPresent(readdir(repo.cwd))) ?? []
    if (entries.length) await this.save()
    await rm(repo.cwd, { recursive: true, force: true, maxRetries: 5 })
    await turns.add(() => session.repo.attempt(['worktree', 'remove', '--force', '--force', repo.cwd]))
  }

  /** A checkout whose work cannot be committed is left where it is. */
  private async save(): Promise<void> {
    const { repo } = this
    const gitFolder = (await repo.git(['rev-parse', '--absolute-git-dir'])).trim()
    // Whatever held this lock has been ended by now.
    if (path.dirname(path.resolve(gitFolder)) === path.join(this.session.workshop.gitFolder ?? '', 'worktrees')) {
      await rm(path.join(gitFolder, 'index.lock'), { force: true })
    }
    const attached = (await repo.attempt(['symbolic-ref', '--quiet', 'HEAD'])).code === 0
    await repo.git(['add', '--all'])
    const refusal = await repo.commit('Save unfinished work', await repo.dirty(), { hooks: false, all: true })
    if (refusal)
      throw new BenchError('internal', `The work in ${repo.cwd} could not be saved: ${refusal}`, 'Commit it there.')
    if (!attached) await repo.keep((await repo.head()) ?? 'HEAD')
  }
}
