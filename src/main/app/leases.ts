import type { Params } from '../../shared/api'
import { BenchError, toFailure } from '../../shared/errors'
import type { Ending } from '../../shared/model/run'
import type { Reach } from '../bench/bench'
import { DEFAULT_GRACE_MS, Lease, type LeaseOutcome, type LeaseTerms } from '../bench/lease/lease'
import { findDevice } from '../devices/actions'
import type { Authority } from '../devices/broker'
import { runFolder } from '../evidence/artifacts'
import { describeLease } from '../evidence/lease-record'
import { recordEvidence } from '../evidence/write-back'
import type { Candidate } from '../ledger/candidate'
import { decideLease, notLive, statusOf } from '../ledger/decide'
import { changedFiles, productsOf } from '../ledger/products'
import type { Activity, Caller, Core } from './core'
import { requireSound } from './project'
import { requireReconciled } from './run-course'
import { newRunId } from './run-id'

/** The leases of one run, or one lease on its own. Each runs only the code that was approved. */
export class Lender {
  private count = 0
  /** Settles when the last lease has ended and its results are in. Never fails. */
  settled: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly core: Core,
    private readonly id: string,
    private readonly run: string | null,
    private readonly attended: boolean,
    /** The workspace as it was approved, with what these leases have written since. */
    private expected: Candidate | null,
  ) {}

  /** `ended` is given the outcome even when the lease was cut short. */
  lend(authority: Authority, terms: LeaseTerms, ended: (outcome: LeaseOutcome) => void): Promise<LeaseOutcome> {
    const outcome = this.hold(authority, terms).then((result) => (ended(result), result))
    this.settled = outcome.catch(() => {})
    return outcome
  }

  private async hold(authority: Authority, terms: LeaseTerms): Promise<LeaseOutcome> {
    const { core } = this
    const { candidate: before } = await core.refresh()
    const [changed] = before && this.expected ? changedFiles(this.expected, before) : ['The workspace']
    if (changed || !before) {
      throw new BenchError(
        'refused',
        `${changed} has changed since it was approved.`,
        'Review the change and approve it.',
      )
    }
    authority.signal.throwIfAborted()

    const name = `lease-${++this.count}`
    const lease = new Lease(`${this.id}/${name}`, this.run, terms, {
      ...{ root: core.site.root, stationHome: core.station.home, folder: `${runFolder(this.id)}/${name}` },
      ...{ attended: this.attended, broker: core.bench.broker, log: core.ledger, authority },
      changed: () => core.publisher.changed('lease'),
    })
    core.lease = lease
    try {
      return await lease.hold(core.bench.lend(terms.devices))
    } finally {
      const { candidate: after } = await core.refresh()
      const products = after ? productsOf(before, after, core.ledger.state.products) : []
      await core.ledger.note({ type: 'lease-end', lease: lease.view.id, exitCode: lease.view.exitCode, products })
      this.expected = products.length ? (await core.refresh()).candidate : after
      if (this.run) lease.view.status = 'ended'
      core.publisher.changed('lease')
    }
  }
}

/** A lease with no run around it, for a notebook or a GUI. */
class HeldLease implements Activity {
  readonly id = newRunId(new Date())
  readonly done: Promise<void>
  /** Settles when the devices have been handed over, and fails if they cannot be. */
  readonly opened: Promise<string>
  private readonly aborter = new AbortController()
  private reach: Reach = 'finish'

  constructor(
    private readonly core: Core,
    readonly caller: Caller,
    authority: Omit<Authority, 'signal'>,
    terms: LeaseTerms,
    operator: string | null,
  ) {
    const lender = new Lender(core, this.id, null, true, core.project.candidate)
    const held = lender.lend({ ...authority, signal: this.aborter.signal }, terms, () => {})
    const record = async (outcome: LeaseOutcome): Promise<void> => {
      const view = core.lease?.view
      if (!view) return
      const simulated = core.bench.describe(terms.devices).some((device) => device.simulated)
      const facts = { view, outcome, grant: authority.grant, operator, simulated, bench: core.bench.state }
      view.evidence = [await recordEvidence(core.site.root, core.ledger, describeLease(facts), outcome.files)]
      await core.ledger.publish()
    }
    this.done = this.end(held, record)
    this.opened = this.whenOpen(held)
  }

  async interrupt(ending: Ending, reach: Reach): Promise<void> {
    if (this.reach !== 'all') this.reach = reach
    this.aborter.abort(new BenchError('stopped', ending.detail, ''))
    if (reach !== 'finish') await this.core.bench.secure(reach)
  }

  private async end(held: Promise<LeaseOutcome>, record: (outcome: LeaseOutcome) => Promise<void>): Promise<void> {
    const { core } = this
    const outcome = await held.catch(() => null)
    const wentWell = outcome !== null && !outcome.exitCode
    if (this.reach === 'finish') await core.bench.secure(wentWell ? 'finish' : 'abort')
    const view = core.lease?.view.id.startsWith(this.id) ? core.lease.view : null
    if (outcome && view) {
      await record(outcome).catch((error: unknown) => (view.output += `\nNot recorded: ${toFailure(error).message}\n`))
    }
    await core.refresh()
    if (view) view.status = 'ended'
    core.activity = null
    core.publisher.changed('project', 'lease')
    core.publisher.flush()
  }

  private async whenOpen(held: Promise<LeaseOutcome>): Promise<string> {
    let unsubscribe = (): void => {}
    const handedOver = new Promise((resolve) => {
      unsubscribe = this.core.publisher.subscribe(
        ({ topic }) => topic === 'lease' && this.core.lease?.view.devices.length && resolve(null),
      )
    })
    await Promise.race([handedOver, held])
      .catch((error: unknown) => this.done.then(() => Promise.reject(error)))
      .finally(unsubscribe)
    return this.core.lease?.view.id ?? ''
  }
}

export async function openLease(core: Core, params: Params<'lease.open'>, caller: Caller): Promise<{ id: string }> {
  const { halts } = core
  const held = await core.change(async (read) => {
    core.requireIdle()
    requireReconciled(core)
    const { candidate, setup } = requireSound(read)
    const devices = params.devices.map((name) => findDevice(name, setup.devices))
    const record = core.ledger.state.newest
    const status = record ? statusOf(record, candidate, Date.now()) : 'none'
    const refuse = async (refusal: BenchError): Promise<never> => {
      await core.ledger.note({ type: 'refusal', request: 'A lease', reason: refusal.message })
      throw refusal
    }
    if (!record || status !== 'live') return refuse(notLive(status === 'live' ? 'none' : status))
    const { grant } = record
    if (grant.confined) {
      return refuse(
        new BenchError(
          'refused',
          'The approval covers only some sections of the procedure.',
          'Approve the whole of it.',
        ),
      )
    }
    const refusal = devices.map(({ name }) => decideLease(grant, name)).find(Boolean)
    if (refusal) return refuse(refusal)
    await core.ledger.append({
      type: 'run-start',
      run: 'of a held lease',
      procedure: 'lease',
      grant: grant.id,
      spendsUse: true,
    })
    if (halts !== core.halts) throw new BenchError('stopped', 'Stop came before the lease began.', 'Open it again.')
    const terms = {
      command: params.command ?? null,
      devices,
      tap: params.tap ?? false,
      collect: null,
      timeoutMs: null,
      graceMs: DEFAULT_GRACE_MS,
    }
    return (core.activity = new HeldLease(core, caller, { grant, purpose: 'work' }, terms, params.operator ?? null))
  })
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
  if (requireLease(core, lease).view.run)
    throw new BenchError('input', 'That lease belongs to a run.', 'Press Stop to end it.')
  await core.halt({ cause: 'completed', detail: 'The lease was released.' }, 'finish')
  return null
}
