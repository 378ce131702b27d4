import type { CodeCheckResult } from '../../../../shared/model/loop'
import { nameOf } from '../../../../shared/model/pulls'
import { sleep } from '../../../system/time'
import { quoted } from '../../../workspace/editing/rich'
import { inFlight } from '../../continuity'
import type { ActiveLoop } from '../../active-loop'
import type { Branches } from './branches'
import { type CheckResult, logsOf, readChecks } from './checks'
import { type PendingBranch, savePending } from './pending-branch'
import type { PullRequest } from './github'
import type { Remote } from './remote'
import { codeChecksFault, uncheckedBy, type MergeResult } from './merger'
import { forecastFor } from './workflows'

const SHORTEST_POLL_MS = 500
const LONGEST_POLL_MS = 20_000
const MERGE_TRIES = 4
const NEVER_STARTED: CheckResult = { name: 'a workflow did not start within ci_start_time', state: 'aborted' }

const having = (findings: CheckResult[], state: CheckResult['state']): CheckResult[] =>
  findings.filter((each) => each.state === state)
const namesOf = (findings: CheckResult[]): string => findings.map(({ name }) => name).join(', ')

/** The agent's text goes in a code fence, so that it cannot mention a user or close an issue. */
export function describeWork({ run }: ActiveLoop, summary: string): string {
  return `Opened by Benchgate's loop ${run.id}, with ${run.agent}.${summary.trim() && `\n\n${quoted(summary.trim())}`}`
}

/** Merges a branch at GitHub: push, pull request, CI, merge. Each step is skipped if it has been done already. */
export class PullRequestMerge {
  constructor(
    private readonly loop: ActiveLoop,
    private readonly branches: Branches,
    private readonly remote: Remote,
    private readonly pending: PendingBranch,
  ) {}

  async make(): Promise<MergeResult> {
    const { loop, remote, pending } = this
    const { pull } = pending
    const known = pull.number === null ? null : await remote.github.pull(pull.number)
    if (known?.state === 'closed') return this.closed(known)
    const sha = await this.push()
    if (sha === null) return { kind: 'again' }
    const codeChecks = await loop.baseline()
    const { number, html_url } =
      known ?? (await remote.github.open(pull.branch, pull.base, pull.title, describeWork(loop, pending.summary)))
    await savePending(loop, pending, { number, url: html_url, checks: [], detail: 'Waiting for CI to start.' })

    const findings = await inFlight(loop, `${nameOf(pull)} waits for CI`, () => this.awaitChecks(number, sha))
    if (!Array.isArray(findings)) return this.moved(findings)
    const [failed, aborted] = [having(findings, 'failed'), having(findings, 'aborted')]
    const cause = [failed.length && `CI failed: ${namesOf(failed)}.`, codeChecksFault(codeChecks)]
      .filter(Boolean)
      .join(' ')
    if (cause) return { kind: 'fault', cause, logs: await logsOf(remote.github, failed) }
    if (aborted.length) return { kind: 'held', cause: `CI gave no verdict: ${namesOf(aborted)}.` }
    return this.merge(number, sha, findings, codeChecks)
  }

  /** Returns the pushed commit, or null if somebody else's push had to be merged in first. */
  private async push(): Promise<string | null> {
    const { loop, branches, remote, pending } = this
    const { branch } = pending.pull
    const there = await remote.fetch(branch)
    if (there && there !== pending.pushed && !(await branches.contains('HEAD', there))) {
      await this.absorb(there)
      return null
    }
    if (there && there === pending.pushed && !pending.mustPush && !(await branches.hasWorkSince(there))) return there
    if (loop.config.mergeStrategy === 'rebase') await this.straighten()
    const head = await branches.commitOf('HEAD')
    await remote.push(branch, head, there)
    Object.assign(pending, { pushed: head, mustPush: false })
    await savePending(loop, pending)
    return head
  }

  /** GitHub cannot rebase a branch whose conflicts were resolved in a merge. Nor may it rebase a commit that failed its code checks. */
  private async straighten(): Promise<void> {
    const { branches, remote } = this
    const { base, branch, title } = this.pending.pull
    const upstream = remote.refOf(base)
    if (!(await branches.contains('HEAD', upstream))) return
    if (!(await branches.hasMerges(upstream)) && !(await branches.hasFailed(upstream))) return
    await branches.reset(branch, await branches.flattened(upstream, title))
  }

  private async absorb(commit: string): Promise<void> {
    const { loop, branches, pending } = this
    Object.assign(pending, { mustPush: true, conflicts: await branches.absorb(commit, 'commit') })
    await savePending(loop, pending)
  }

  /** Gives the checks once they are over, or the pull request if it changes so that they no longer matter. */
  private async awaitChecks(number: number, sha: string): Promise<CheckResult[] | PullRequest> {
    const { loop, pending } = this
    const { github } = this.remote
    const { base } = pending.pull
    const forecast = await forecastFor(loop.repo, [sha, this.remote.refOf(base)], base)
    const startedMs = performance.now()
    for (let before = ''; ;) {
      const request = await github.pull(number)
      if (request.state === 'closed' || request.head.sha !== sha || request.mergeable === false) return request
      const { findings, started } = await readChecks(github, sha)
      const waitedMs = performance.now() - startedMs
      const unfinished = having(findings, 'pending')
      const isDue = (findings.length === 0 || (forecast !== 'no' && !started)) && waitedMs < loop.config.ciStartMs
      const checks = findings.map(({ name, state }) => ({ name, state }))
      // One check can start another, so the checks are finished only when two polls in a row agree.
      if (!isDue && unfinished.length === 0 && before === JSON.stringify(checks))
        return forecast === 'sure' && !started ? [...findings, NEVER_STARTED] : findings
      if (before !== JSON.stringify(checks) && checks.length)
        await savePending(loop, pending, { checks, detail: 'Waiting for CI.' })
      before = JSON.stringify(checks)
      await sleep(Math.min(LONGEST_POLL_MS, Math.max(SHORTEST_POLL_MS, waitedMs / 4)), loop.signal)
      await loop.waitIfPaused()
    }
  }

  /** Handles a pull request that was closed, has a new head, or conflicts with its base. */
  private async moved(request: PullRequest): Promise<MergeResult> {
    const { loop, branches, remote, pending } = this
    if (request.state === 'closed') return this.closed(request)
    const upstream = await remote.fetchBase(pending.pull.base)
    if (request.head.sha === pending.pushed && !(await branches.contains(request.head.sha, upstream)))
      await this.absorb(upstream)
    // GitHub takes a moment to see a push.
    else await sleep(4 * SHORTEST_POLL_MS, loop.signal)
    return { kind: 'again' }
  }

  private async merge(
    number: number,
    sha: string,
    findings: CheckResult[],
    codeChecks: CodeCheckResult[],
  ): Promise<MergeResult> {
    const { loop, remote } = this
    const checked = having(findings, 'passed').length ? 'CI passed.' : `No check ran. ${uncheckedBy(codeChecks)}`
    for (let tries = 1; ; tries++) {
      await loop.waitIfPaused()
      const refusal = await remote.github.merge(number, sha, loop.config.mergeStrategy)
      // Read the pull request to learn what happened, since the answer to the merge may have been lost.
      const request = await remote.github.pull(number)
      if (request.state === 'closed') return this.closed(request, checked)
      if (request.head.sha !== sha || request.mergeable === false || request.mergeable_state === 'behind')
        return this.moved(request)
      const mayPass =
        !refusal ||
        request.mergeable === null ||
        (refusal.status ?? 500) >= 500 ||
        /try the merge again/.test(refusal.said)
      if (!mayPass || tries === MERGE_TRIES)
        return { kind: 'held', cause: `GitHub did not merge it: ${refusal?.said ?? 'it is still open.'}` }
      await sleep(tries * 2 * SHORTEST_POLL_MS, loop.signal)
    }
  }

  /** Works out the base's next commit: the remote's, plus what was committed here after the last push. */
  private async closed(
    { merged, merge_commit_sha, head }: PullRequest,
    how = 'It was found merged at GitHub.',
  ): Promise<MergeResult> {
    const { loop, branches, remote, pending } = this
    const { base, branch } = pending.pull
    if (!merged) return { kind: 'left', cause: 'It was closed without being merged.' }
    const upstream = await remote.fetchBase(base)
    if (!merge_commit_sha || !(await branches.contains(upstream, merge_commit_sha))) {
      return {
        kind: 'held',
        cause: `GitHub says that it is merged, but ${remote.name}/${base} does not hold the merge.`,
      }
    }
    // After a squash or a rebase, git has to be told that the remote's base holds the branch.
    const taken = (await branches.contains('HEAD', head.sha)) ? head.sha : (pending.pushed ?? head.sha)
    const conflicts = await branches.absorb(
      await branches.recommit(upstream, [upstream, taken], `Merge ${base}`),
      'abort',
    )
    if (conflicts.length)
      return {
        kind: 'left',
        cause: `It is merged, but later work on ${branch} conflicts with ${base}: ${conflicts.join(', ')}.`,
      }
    await branches.saveRecords()
    const saved = await branches.keepOwnCommits(base, upstream)
    pending.landing = await branches.flattened(
      upstream,
      (await branches.hasWorkSince(upstream)) ? 'Keep the work that missed the merge' : undefined,
    )
    const detail = `${how}${saved ? ` The commits that were only on your ${base} went with it, and ${saved} keeps them.` : ''}`
    await savePending(loop, pending, { merge: merge_commit_sha, detail })
    // The repository may have deleted it already.
    await remote.push(branch, null, head.sha).catch(() => {})
    return { kind: 'merged' }
  }
}
