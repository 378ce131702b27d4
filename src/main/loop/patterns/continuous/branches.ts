import { writeFile } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../../../shared/errors'
import { withoutSecrets } from '../../../system/secrets'
import { STILL_FAILING } from '../../iteration'
import { commitRecords, isOwnPath, isRecordPath } from '../../own-files'
import type { ActiveLoop } from '../../active-loop'

const RECORDS = "Keep the loop's records"

/**
 * Both branches write the records, so these are merged with no conflict: appended records are kept from both sides, and
 * where both changed the same lines of the checkpoint or the notes, this branch wins.
 */
const ATTRIBUTES = ['**/records/*.md merge=union', 'STATE.md merge=benchgate', 'SHARED_TASK_NOTES.md merge=benchgate']
const DRIVER = 'merge.benchgate.driver=git merge-file --ours %A %O %B'

export const refOf = (branch: string): string => `refs/heads/${branch}`

/** The workspace's local branches. Where possible, a switch leaves the files untouched. */
export class Branches {
  constructor(private readonly loop: ActiveLoop) {}

  private async ask(...args: string[]): Promise<string> {
    const { repo } = this.loop
    return repo.run([...(await repo.committer()), ...args])
  }

  private async holds(...args: string[]): Promise<boolean> {
    return (await this.loop.repo.attempt(args)).code === 0
  }

  async current(): Promise<string> {
    const name = await this.ask('branch', '--show-current')
    if (name) return name
    throw new BenchError(
      'input',
      'The folder is on no branch.',
      'Check out the branch that the work is to be merged into.',
    )
  }

  /** An agent can switch branches, and so can a person. */
  async requireOn(branch: string): Promise<void> {
    const current = await this.current()
    if (current === branch) return
    const message = `The folder was switched from ${branch} to ${current}, so nothing was merged.`
    throw new BenchError('input', message, 'See what happened with `git reflog`, and start the loop again.')
  }

  commitOf(revision: string): Promise<string> {
    return this.ask('rev-parse', '--verify', `${revision}^{commit}`)
  }

  exists(branch: string): Promise<boolean> {
    return this.holds('show-ref', '--verify', '--quiet', refOf(branch))
  }

  contains(outer: string, inner: string): Promise<boolean> {
    return this.holds('merge-base', '--is-ancestor', inner, outer)
  }

  async hasMerges(since: string): Promise<boolean> {
    return (await this.ask('rev-list', '--merges', '--max-count=1', `${since}..HEAD`)) !== ''
  }

  /** Whether one of the commits was made while a code check failed. */
  async hasFailed(since: string): Promise<boolean> {
    return (
      (await this.ask('rev-list', '--max-count=1', '--fixed-strings', `--grep=${STILL_FAILING}`, `${since}..HEAD`)) !==
      ''
    )
  }

  /** What `tip` has changed since it diverged from `other`. A path outside the workspace begins with `..`. */
  async changedSince(other: string, tip = 'HEAD'): Promise<string[]> {
    const prefix = await this.loop.repo.prefix()
    const names = await this.ask('diff-tree', '-r', '-z', '--name-only', await this.ask('merge-base', other, tip), tip)
    return names.split('\0').flatMap((name) => (name ? path.posix.relative(`/${prefix}`, `/${name}`) : []))
  }

  /** Whether it has changed anything that Benchgate did not write itself. */
  async hasWorkSince(other: string, tip = 'HEAD'): Promise<boolean> {
    return !(await this.changedSince(other, tip)).every(isOwnPath)
  }

  /** Gives the paths that are still not committed. */
  saveRecords(): Promise<string[]> {
    return commitRecords(this.loop, RECORDS, isOwnPath)
  }

  /** Puts `branch` at `commit`, and checks it out. */
  async reset(branch: string, commit: string): Promise<void> {
    await this.ask('checkout', '--quiet', '--no-track', '-B', branch, commit, '--')
  }

  async switchTo(branch: string): Promise<void> {
    await this.saveRecords()
    await this.ask('checkout', '--quiet', branch, '--')
    this.loop.codeChecks = null
  }

  /** Deletes a branch. Use it only when the branch's work has been merged. */
  async remove(branch: string): Promise<void> {
    await this.holds('branch', '--delete', '--force', branch)
  }

  /** Creates a commit with the files of another commit, and these parents. */
  recommit(revision: string, parents: string[], message: string): Promise<string> {
    return this.ask('commit-tree', `${revision}^{tree}`, ...parents.flatMap((each) => ['-p', each]), '-m', message)
  }

  /** Squashes this branch into one commit on `onto`. Returns `onto` if there is no difference. */
  async flattened(onto: string, message = RECORDS): Promise<string> {
    return (await this.holds('diff-tree', '--quiet', onto, 'HEAD')) ? onto : this.recommit('HEAD', [onto], message)
  }

  /**
   * Merges a commit in, and returns the paths that conflict. These are committed with their markers, or the merge is
   * aborted.
   */
  async absorb(commit: string, conflicts: 'commit' | 'abort'): Promise<string[]> {
    const { repo, sandbox } = this.loop
    if (await this.contains('HEAD', commit)) return []
    await this.saveRecords()
    const before = await this.commitOf('HEAD')
    const attributes = path.join(sandbox.scratch, 'record-attributes')
    await writeFile(attributes, ATTRIBUTES.join('\n'))
    const settings = [...(await repo.committer()), '-c', `core.attributesFile=${attributes}`, '-c', DRIVER]
    const { code, stdout, stderr } = await repo.attempt([
      ...settings,
      'merge',
      '--quiet',
      '--ff',
      '--no-edit',
      '--no-verify',
      commit,
    ])
    const unmerged =
      code === 0
        ? []
        : (await this.ask('diff', '--name-only', '-z', '--relative', '--diff-filter=U')).split('\0').filter(Boolean)
    if (unmerged.length && conflicts === 'commit') {
      await this.ask('add', '--', ...unmerged)
      await this.ask('commit', '--quiet', '--no-verify', '-m', 'Merge, with conflicts still to resolve')
    } else if (code !== 0) {
      await this.holds('merge', '--abort')
      if (!unmerged.length)
        throw new BenchError('input', `git could not merge: ${(stderr || stdout).trim()}`, 'Merge it by hand.')
    }
    if (await this.hasWorkSince(before)) this.loop.codeChecks = null
    return unmerged
  }

  /** Those of the files that still hold a conflict's markers. */
  async marked(files: string[]): Promise<string[]> {
    if (files.length === 0) return []
    const { stdout } = await this.loop.repo.attempt(['grep', '-l', '-z', '-E', '^(<{7}|>{7}) ', '--', ...files])
    return stdout.split('\0').filter(Boolean)
  }

  /** A squash or a rebase copies a person's own commits, so the originals get a branch before `base` moves off them. */
  async keepOwnCommits(base: string, upstream: string): Promise<string | null> {
    if (!(await this.hasWorkSince(upstream, refOf(base)))) return null
    return this.loop.repo.keep(await this.commitOf(refOf(base)))
  }

  /** Checks out `base`, and leaves the work on this branch. The records are carried over, but not the checkpoint. */
  async retreat(base: string): Promise<void> {
    const { repo } = this.loop
    const dirty = await this.saveRecords()
    const refusal = await repo.commit('Save unfinished work', withoutSecrets(dirty, await repo.secretsIn(dirty)), {
      hooks: false,
    })
    if (refusal) throw new BenchError('internal', `The work could not be saved: ${refusal}`, 'Commit it by hand.')
    const [tip, fork] = [await this.commitOf('HEAD'), await this.ask('merge-base', 'HEAD', refOf(base))]
    const records = (await repo.changes(fork, tip))
      .filter(({ path, kind }) => kind !== 'removed' && isRecordPath(path) && !/^STATE\.md$/i.test(path))
      .map(({ path }) => path)
    await this.switchTo(base)
    if (records.length) await repo.restore(tip, records)
    await this.saveRecords()
  }
}
