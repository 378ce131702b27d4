import { BenchError } from '../../../../shared/errors'
import { requireRun } from '../../budget'
import { conclude } from '../../completion'
import type { LoopEnding } from '../../ending'
import { obstaclesOf } from '../../gap'
import type { Work } from '../../iteration'
import { isRecordPath } from '../../own-files'
import { phaseOf } from '../../phases'
import { loopVerdict } from '../../verdict'
import type { ActiveLoop } from '../../active-loop'
import type { Advance, Stages } from '../pattern'
import { Sequence } from '../sequential'
import { Branches, refOf } from './branches'
import { Delivery } from './delivery'
import { type PendingBranch, forgetPending, loadPending, newPending, savePending } from './pending-branch'
import { PullRequestMerge } from './pull-request'
import { Remote } from './remote'
import { checkToken } from './token'
import { localMerger, type Merger } from './merger'

const TITLE_CHARS = 72

/** On a branch all work is committed, whatever the code checks say, and a confirmed claim has to wait for the merge. */
class OnBranch extends Sequence {
  confirmed: string | null = null

  protected override async commit(work: Work): Promise<void> {
    await new Branches(this.loop).requireOn(loadPending(this.loop)?.pull.branch ?? '')
    await work.commitAside()
  }

  protected override async conclude(): Promise<null> {
    this.confirmed = this.loop.host.peek().gate.candidate
    return null
  }
}

/** Each iteration gets a branch in the workspace itself, and reaches the base only by a merge. */
class Continuous {
  private readonly branches: Branches
  private readonly sequence: OnBranch
  private remote: Remote | null = null
  private base = ''

  constructor(private readonly loop: ActiveLoop) {
    this.branches = new Branches(loop)
    this.sequence = new OnBranch(loop)
  }

  async prepare(): Promise<void> {
    const { loop, branches } = this
    // A merge may change any file of the repository, and confined git can write only the workspace.
    await loop.repo.requireTop()
    const [current, pending] = [await branches.current(), loadPending(loop)]
    const resumes = pending && (pending.landing || (await branches.exists(pending.pull.branch)))
    this.base = resumes ? pending.pull.base : current
    this.remote = await Remote.find(loop, this.base)
    this.remote?.github.requireStrategy(loop.config.mergeStrategy)
    if (this.remote) await checkToken(loop, branches, this.remote, await this.remote.fetchBase(this.base))
    if (pending) await (resumes ? savePending(loop, pending) : forgetPending(loop, pending))
  }

  /** What the work is to be merged into. */
  private get target(): string {
    return this.remote?.refOf(this.base) ?? refOf(this.base)
  }

  async advance(): Promise<LoopEnding | null> {
    const { loop, branches, remote } = this
    const resumed = loadPending(loop)
    if (resumed) await this.rejoin(resumed)
    else if (await this.catchUp()) return null
    const pending = resumed ?? (await this.branch())
    const ending = pending.pull.state === 'working' ? await this.implement(pending) : null
    if (pending.pull.state === 'checking' || pending.pull.state === 'repairing' || pending.pull.state === 'held') {
      const merger: Merger = remote
        ? () => new PullRequestMerge(loop, branches, remote, pending).make()
        : localMerger(loop, branches)
      const unmerged = await new Delivery(loop, branches, merger, pending).run()
      if (unmerged) return unmerged
    }
    return ending ?? this.conclude(pending)
  }

  /** Pulls in what others have merged. Returns whether that has changed whether the loop may go on. */
  private async catchUp(): Promise<boolean> {
    const { loop, branches, remote, base } = this
    requireRun(loop.run.budget)
    await branches.requireOn(base)
    const upstream = await remote?.fetchBase(base)
    if (!upstream || (await branches.contains('HEAD', upstream))) return false
    const hasOwnWork = await branches.hasWorkSince(upstream)
    const conflicts = await branches.absorb(upstream, 'abort')
    if (conflicts.length) {
      throw new BenchError(
        'input',
        `${base} conflicts with the remote's in ${conflicts.join(', ')}.`,
        'Pull, and resolve that.',
      )
    }
    if (!hasOwnWork) await branches.reset(base, await branches.flattened(upstream))
    const snapshot = await loop.read()
    const { ending, phase } = loopVerdict(snapshot, loop.run.hardware, loop.store.state.confirmed)
    return ending !== null || (phase !== undefined && phase !== phaseOf(snapshot))
  }

  private async branch(): Promise<PendingBranch> {
    const { loop, branches, base } = this
    const pending = newPending(`benchgate/${loop.run.id}-${loop.run.iterations.length + 1}`, base)
    await savePending(loop, pending)
    await branches.reset(pending.pull.branch, 'HEAD')
    return pending
  }

  /** Goes back to the branch that is under way, with whatever has been committed to its base meanwhile. */
  private async rejoin(pending: PendingBranch): Promise<void> {
    const { loop, branches, base } = this
    const current = await branches.current()
    if (pending.landing && current === base && (await branches.contains('HEAD', pending.landing))) {
      pending.landing = await branches.commitOf('HEAD')
      return
    }
    pending.landing = null
    if (current !== pending.pull.branch) await branches.switchTo(pending.pull.branch)
    pending.conflicts.push(...(await branches.absorb(refOf(base), 'commit')))
    await savePending(loop, pending)
  }

  /** Runs an iteration. The branch is then ready for checking, still in progress, or dropped if it holds no work. */
  private async implement(pending: PendingBranch): Promise<LoopEnding | null> {
    const { loop, sequence } = this
    const { pull } = pending
    const earlier = loop.run.iterations.length
    let ending: LoopEnding | null
    let hasWork: boolean
    try {
      sequence.confirmed = null
      ending = await sequence.step(await loop.read())
    } finally {
      const iteration = loop.run.iterations[earlier]
      if (iteration) {
        pull.title = iteration.title.replace(/[\s\0]+/g, ' ').slice(0, TITLE_CHARS)
        pull.iterations.push(iteration.number)
        Object.assign(pending, { summary: iteration.summary.replaceAll('\0', ''), confirmed: sequence.confirmed })
      }
      hasWork = await this.keepIfWorked(pending)
    }
    if (hasWork && ending?.outcome !== 'blocked' && ending?.outcome !== 'stalled')
      await savePending(loop, pending, { state: 'checking' })
    return ending
  }

  /** Records alone need no pull request. They are committed to the base, and pushed with the next pull request. */
  private async keepIfWorked(pending: PendingBranch): Promise<boolean> {
    const { loop, branches, base, target } = this
    const { branch } = pending.pull
    await branches.requireOn(branch)
    const hasWork = ![...(await loop.repo.dirty()), ...(await branches.changedSince(target))].every(isRecordPath)
    if (hasWork) return savePending(loop, pending).then(() => true)
    if ((await branches.absorb(refOf(base), 'abort')).length) return true
    await branches.reset(base, 'HEAD')
    await branches.remove(branch)
    await forgetPending(loop, pending)
    return false
  }

  /** A claim counts only if the merge produced exactly the confirmed candidate, with no work left over. */
  private async conclude({ confirmed }: PendingBranch): Promise<LoopEnding | null> {
    const { loop, branches } = this
    const { host, store, run } = loop
    if (!confirmed || loadPending(loop) || (await branches.hasWorkSince(this.target))) return null
    const [codeChecks, snapshot] = [await loop.baseline(), await loop.read()]
    if (snapshot.gate.candidate !== confirmed || obstaclesOf(snapshot, run.hardware, codeChecks).length) return null
    return conclude(host, store, snapshot, run.hardware, codeChecks)
  }

  /** The last records are written after the last merge, so they are pushed directly if the base allows it. */
  async finish(): Promise<string | null> {
    const { loop, branches, remote, base, target } = this
    const pending = loadPending(loop)
    if (pending) return `The branch ${pending.pull.branch} is not merged, and the next start takes it up.`
    if (!remote || (await branches.current()) !== base || (await branches.changedSince(target)).length === 0)
      return null
    const staying = `The last records are committed on ${base} here, and go with the next pull request.`
    // They would conflict with the checkpoint of a pull request that was left open.
    if (loop.run.pulls?.some(({ state }) => state === 'left') || (await branches.hasWorkSince(target))) return staying
    try {
      if (await remote.github.isProtected(base)) return staying
      await remote.push(base, await branches.commitOf('HEAD'))
      return null
    } catch {
      return staying
    }
  }
}

export function continuous(loop: ActiveLoop): Advance & Stages {
  const pattern = new Continuous(loop)
  return Object.assign(() => pattern.advance(), { prepare: () => pattern.prepare(), finish: () => pattern.finish() })
}
