import type { Params } from '../../../shared/api'
import { BenchError, orThrow, toFailure } from '../../../shared/errors'
import { describeGateFault, type GateFault } from '../../../shared/model/lease'
import type { Bench } from '../../bench/bench'
import type { Measurement } from '../../../shared/model/run'
import { DEFAULT_GRACE_MS, type Lease, type LeaseOutcome, type LeaseTerms } from '../../bench/lease/lease'
import { beginRehearsal, rehearsalBench } from '../../bench/station-bench'
import type { Turn } from '../../bench/turn'
import { describeLease } from '../../evidence/lease-record'
import { newRunId } from '../../evidence/run-id'
import { recordEvidence } from '../../evidence/record-evidence'
import type { Application, Permit } from '../../gate/admission'
import { isTroubled } from '../../gate/safety'
import { instrumentFacts } from '../../instruments/calibration'
import { requireSound } from '../../procedure/course'
import { openApproval } from '../../procedure/draft-approval'
import { watchSetUp } from '../../procedure/gated-set-up'
import { SetUp } from '../../procedure/set-up'
import type { Caller, Core } from '../core/core'
import type { Project } from '../core/project'
import { withPlace } from '../places/with-place'
import { HeldResults } from './held-results'
import { Lender } from './lender'
import { planLease } from './plan'

const RELEASED = { cause: 'completed', detail: 'The lease was released.' } as const
export const AGENT = 'An agent'
const obstacle = (): BenchError => new BenchError('busy', 'A lease is open.', 'Release it, or press Stop.')

/** A lease with no run around it, for a notebook or a GUI. */
class HeldLease {
  /** Settles when the devices have been handed over, and fails if they cannot be. */
  readonly opened: Promise<string>
  private readonly results = new HeldResults()
  private readonly beganMs: number

  constructor(
    private readonly core: Core,
    /** In a rehearsal the bench is one of simulators, and `realTurn` holds the real one. */
    private readonly stage: { bench: Bench; turn: Turn; realTurn: Turn },
    private readonly id: string,
    private readonly terms: LeaseTerms,
    private readonly operator: string | null,
  ) {
    const { bench, turn } = stage
    this.beganMs = bench.broker.clock.nowMs()
    const failed = (fault: GateFault): void =>
      void turn.end({ cause: fault.refused ? 'refused' : 'failed', detail: describeGateFault(fault) }, 'abort')
    const reported = (measurement: Measurement): void => {
      this.results.add(measurement)
      if (core.lease) core.lease.view.results = this.results.view
      core.publisher.changed('lease')
    }
    const setting = bench === core.bench ? 'alone' : 'rehearsal'
    const lender = new Lender(core, { id, run: null, attended: operator !== AGENT, bench, setting })
    // With no command the operator is at work, and may use the front panel.
    const watch = terms.command !== null && watchSetUp(new SetUp(), bench.broker, turn.access, () => {})
    const held = lender.lend(turn.access, terms, { ...watch, failed, reported }, () => {})
    void this.end(held)
    this.opened = this.whenOpen(held)
  }

  private async end(held: Promise<LeaseOutcome>): Promise<void> {
    const { core, terms, operator } = this
    const { turn, realTurn } = this.stage
    // Whoever opened it is told why it failed.
    const outcome = await held.catch(() => null)
    const { measurements, view: results } = this.results
    const endedWell = outcome !== null && !outcome.exitCode && results.failed + results.missing === 0
    const { ending } = await turn.end(RELEASED, endedWell ? 'finish' : 'abort')
    await realTurn.end(RELEASED, 'abort')
    const view = core.lease?.view.id.startsWith(this.id) ? core.lease.view : null
    if (outcome) this.results.conclude(ending, outcome.fault, Date.now())
    if (view && results.taken) view.results = results
    if (outcome && view && turn === realTurn) {
      const simulated = terms.devices.some((device) => core.bench.wiring.isSimulated(device))
      const instruments = terms.devices.map((device) => {
        const identity = core.bench.broker.identityOf(device, this.beganMs)
        return core.bench.wiring.isSimulated(device)
          ? { name: device.name, identity }
          : instrumentFacts(device, identity, Date.now())
      })
      const facts = {
        instruments,
        view,
        outcome,
        measurements,
        approval: turn.access.permit.approval,
        operator,
        simulated,
        bench: core.bench.state,
      }
      try {
        view.evidence = [await recordEvidence(core.site.root, core.ledger, describeLease(facts), outcome.files)]
        await core.ledger.publish()
      } catch (error) {
        view.output += `\nNot recorded: ${toFailure(error).message}\n`
      }
    }
    await core.refresh()
    if (view) view.status = 'ended'
    realTurn.release()
    core.publisher.changed('project', 'lease')
    core.publisher.flush()
  }

  private async whenOpen(held: Promise<LeaseOutcome>): Promise<string> {
    const { core } = this
    let unsubscribe = (): void => {}
    const handedOver = new Promise((resolve) => {
      const isOpen = (): boolean => Boolean(core.lease?.view.id.startsWith(this.id) && core.lease.view.devices.length)
      unsubscribe = core.publisher.subscribe(({ topic }) => topic === 'lease' && isOpen() && resolve(null))
    })
    await Promise.race([handedOver, held])
      .catch((error: unknown) => this.stage.realTurn.released.then(() => Promise.reject(error)))
      .finally(unsubscribe)
    return core.lease?.view.id ?? ''
  }
}

export type LeaseRequest = Omit<Params<'lease.open'>, 'command'> & Partial<Pick<LeaseTerms, 'command' | 'timeoutMs'>>

/** `agent` gives the facts of an agent that asks, once it is the request's turn. */
export async function openLease(
  core: Core,
  params: LeaseRequest,
  caller: Caller,
  agent?: () => Application['agent'],
): Promise<{ id: string }> {
  const { ledger } = core
  const { ticket } = core.bench
  const { command = null, tap = false, rehearse = false, timeoutMs = null, operator = null, confirmUnsafe } = params
  const gated = rehearse || (params.gated ?? false)
  const plan = (bench: Bench, project: Project, place: string | null): ReturnType<typeof planLease> =>
    planLease(bench, project, {
      devices: params.devices,
      gated,
      confirmUnsafe,
      place,
      agent: rehearse ? undefined : agent?.(),
    })
  const begin = (place: string | null): Promise<HeldLease> =>
    core.change(async (project) => {
      core.bench.requireFree()
      const { bench } = rehearse ? rehearsalBench(openApproval(requireSound(project)), core.simulators) : core
      const request = gated ? 'A gated command' : 'A lease'
      const { permit, devices } = await core.cleared(request, () => plan(bench, project, place))
      const id = newRunId(new Date())
      const terms = { command, devices, gated, tap, collect: null, timeoutMs, graceMs: DEFAULT_GRACE_MS }
      const holder = { caller, obstacle }
      if (rehearse) {
        return new HeldLease(
          core,
          { bench, ...beginRehearsal(core.bench, bench, permit, ticket, holder) },
          id,
          terms,
          operator,
        )
      }
      if (isTroubled(bench.state)) {
        await ledger.append({ type: 'confirmation', operator, of: `a lease while the bench was ${bench.state}` })
      }
      await ledger.append({
        type: 'run-start',
        run: id,
        procedure: 'lease',
        grant: permit.approval.id,
        spendsUse: true,
      })
      if (agent) core.agentApproval = permit.approval.id
      const turn = bench.begin(permit, ticket, holder)
      return new HeldLease(core, { bench, turn, realTurn: turn }, id, terms, operator)
    })
  // A lease that would be refused must take no place, nor wait for one.
  const admit = (): Permit => orThrow(core.bench.obstacle() ?? plan(core.bench, core.project, null).permit)
  const held = await (rehearse
    ? begin(null)
    : withPlace(core, { name: params.place, waits: true, caller, ticket, admit }, begin))
  return { id: await held.opened }
}

function requireLease({ lease }: Core, id: string): Lease {
  if (lease?.view.id === id && lease.view.status !== 'ended') return lease
  throw new BenchError('input', 'That lease has ended.', 'Open another.')
}

export function typeAtLease(core: Core, { lease, text }: Params<'lease.input'>): null {
  requireLease(core, lease).type(text)
  return null
}

export async function releaseLease(core: Core, { lease }: Params<'lease.release'>): Promise<null> {
  const { view } = requireLease(core, lease)
  if (view.run) throw new BenchError('input', 'That lease belongs to a run.', 'Press Stop to end it.')
  // A command that has to be interrupted has not ended well, so it gets no finish list.
  await core.halt(RELEASED, view.command === null ? 'finish' : 'abort')
  return null
}
