import { BenchError } from '../../../../shared/errors'
import { requireRun } from '../../budget'
import { conclude } from '../../completion'
import type { LoopEnding } from '../../ending'
import { obstaclesOf } from '../../gap'
import type { Work } from '../../iteration'
import { isRecordPath } from '../../own-files'
import { phaseOf } from '../../phases'
import { atGate } from '../../review-gate'
import type { Session } from '../../session'
import type { Advance, Stages } from '../pattern'
import { Sequence } from '../sequential'
import { Branches, refOf } from './branches'
import { Delivery } from './delivery'
import { type Flight, forgetFlight, loadFlight, newFlight, saveFlight } from './flight'
import { Offer } from './pull-request'
import { Remote } from './remote'
import { localVenue, type Venue } from './venue'

const TITLE_CHARS = 72

/** On a branch all work is committed, whatever the gates say, and a confirmed claim has to wait for the merge. */
class OnBranch extends Sequence {
  confirmed: string | null = null

  protected override async commit(work: Work): Promise<void> {
    await new Branches(this.session).requireOn(loadFlight(this.session)?.pull.branch ?? '')
    await work.commit(work.iteration.gates)
  }

  protected override async conclude(): Promise<null> {
    this.confirmed = this.session.host.peek().gate.candidate
    return null
  }
}

/** Each iteration gets a branch in the workspace itself, and reaches the base only by a merge. */
class Continuous {
  private readonly branches: Branches
  private readonly sequence: OnBranch
  private remote: Remote | null = null
  private base = ''

  constructor(private readonly session: Session) {
    this.branches = new Branches(session)
    this.sequence = new OnBranch(session)
  }

  async prepare(): Promise<void> {
    const { session, branches } = this
    // A merge may change any file of the repository, and confined git can write only the workspace.
    await session.repo.requireTop()
    const [current, flight] = [await branches.current(), loadFlight(session)]
    const resumes = flight && (flight.landing || (await branches.exists(flight.pull.branch)))
    this.base = resumes ? flight.pull.base : current
    this.remote = await Remote.find(session, this.base)
    this.remote?.github.requireStrategy(session.config.mergeStrategy)
    await this.remote?.fetchBase(this.base)
    if (flight) await (resumes ? saveFlight(session, flight) : forgetFlight(session, flight))
  }

  /** What the work is to be merged into. */
  private get target(): string {
    return this.remote?.refOf(this.base) ?? refOf(this.base)
  }

  async advance(): Promise<LoopEnding | null> {
    const { session, branches, remote } = this
    const resumed = loadFlight(session)
    if (resumed) await this.rejoin(resumed)
    else if (await this.catchUp()) return null
    const flight = resumed ?? (await this.branch())
    const ending = flight.pull.state === 'working' ? await this.implement(flight) : null
    if (flight.pull.state === 'checking' || flight.pull.state === 'repairing' || flight.pull.state === 'held') {
      const venue: Venue = remote
        ? () => new Offer(session, branches, remote, flight).make()
        : localVenue(session, branches)
      const unmerged = await new Delivery(session, branches, venue, flight).run()
      if (unmerged) return unmerged
    }
    return ending ?? this.conclude(flight)
  }

  /** Brings in what others have merged. Says whether that has changed what the gate allows. */
  private async catchUp(): Promise<boolean> {
    const { session, branches, remote, base } = this
    requireRun(session.run.budget)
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
    const standing = await session.read()
    const { ending, phase } = atGate(standing, session.run.hardware, session.store.state.confirmed)
    return ending !== null || (phase !== undefined && phase !== phaseOf(standing))
  }

  private async branch(): Promise<Flight> {
    const { session, branches, base } = this
    const flight = newFlight(`benchgate/${session.run.id}-${session.run.iterations.length + 1}`, base)
    await saveFlight(session, flight)
    await branches.reset(flight.pull.branch, 'HEAD')
    return flight
  }

  /** Goes back to the branch that is under way, with whatever has been committed to its base meanwhile. */
  private async rejoin(flight: Flight): Promise<void> {
    const { session, branches, base } = this
    const current = await branches.current()
    if (flight.landing && current === base && (await branches.contains('HEAD', flight.landing))) {
      flight.landing = await branches.commitOf('HEAD')
      return
    }
    flight.landing = null
    if (current !== flight.pull.branch) await branches.switchTo(flight.pull.branch)
    flight.conflicts.push(...(await branches.absorb(refOf(base), 'commit')))
    await saveFlight(session, flight)
  }

  /** Leaves the flight ready for checking, still being worked on, or forgotten if it holds no work. */
  private async implement(flight: Flight): Promise<LoopEnding | null> {
    const { session, sequence } = this
    const { pull } = flight
    const earlier = session.run.iterations.length
    let ending: LoopEnding | null
    let hasWork: boolean
    try {
      sequence.confirmed = null
      ending = await sequence.step(await session.read())
    } finally {
      const iteration = session.run.iterations[earlier]
      if (iteration) {
        pull.title = iteration.title.replace(/[\s\0]+/g, ' ').slice(0, TITLE_CHARS)
        pull.iterations.push(iteration.number)
        Object.assign(flight, { summary: iteration.summary.replaceAll('\0', ''), confirmed: sequence.confirmed })
      }
      hasWork = await this.keepIfWorked(flight)
    }
    if (hasWork && ending?.outcome !== 'blocked' && ending?.outcome !== 'stalled')
      await saveFlight(session, flight, { state: 'checking' })
    return ending
  }

  /** Records alone need no pull request. They go straight to the base, and travel with the next one. */
  private async keepIfWorked(flight: Flight): Promise<boolean> {
    const { session, branches, base, target } = this
    const { branch } = flight.pull
    await branches.requireOn(branch)
    const hasWork = ![...(await session.repo.dirty()), ...(await branches.changedSince(target))].every(isRecordPath)
    if (hasWork) return saveFlight(session, flight).then(() => true)
    if ((await branches.absorb(refOf(base), 'abort')).length) return true
    await branches.reset(base, 'HEAD')
    await branches.remove(branch)
    await forgetFlight(session, flight)
    return false
  }

  /** A claim counts if the merge gave the very candidate that was confirmed, with nothing left over. */
  private async conclude({ confirmed }: Flight): Promise<LoopEnding | null> {
    const { session, branches } = this
    const { host, store, run } = session
    if (!confirmed || loadFlight(session) || (await branches.hasWorkSince(this.target))) return null
    const [gates, standing] = [await session.baseline(), await session.read()]
    if (standing.gate.candidate !== confirmed || obstaclesOf(standing, run.hardware, gates).length) return null
    return conclude(host, store, standing, run.hardware, gates)
  }

  /** The last records follow the last merge, so they are pushed by themselves where the base takes a push. */
  async finish(): Promise<string | null> {
    const { session, branches, remote, base, target } = this
    const flight = loadFlight(session)
    if (flight) return `The branch ${flight.pull.branch} is not merged, and the next start takes it up.`
    if (!remote || (await branches.current()) !== base || (await branches.changedSince(target)).length === 0)
      return null
    const staying = `The last records are committed on ${base} here, and go with the next pull request.`
    // They would conflict with the checkpoint of a pull request that was left open.
    if (session.run.pulls?.some(({ state }) => state === 'left') || (await branches.hasWorkSince(target)))
      return staying
    try {
      if (await remote.github.isProtected(base)) return staying
      await remote.push(base, await branches.commitOf('HEAD'))
      return null
    } catch {
      return staying
    }
  }
}

export function continuous(session: Session): Advance & Stages {
  const pattern = new Continuous(session)
  return Object.assign(() => pattern.advance(), { prepare: () => pattern.prepare(), finish: () => pattern.finish() })
}
