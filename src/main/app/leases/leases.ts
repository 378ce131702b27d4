import type { Params } from '../../../shared/api'
import { BenchError, toFailure } from '../../../shared/errors'
import type { Ending } from '../../../shared/model/run'
import type { Reach } from '../../bench/bench'
import { DEFAULT_GRACE_MS, type Lease, type LeaseOutcome, type LeaseTerms } from '../../bench/lease/lease'
import { findDevice } from '../../instruments/actions'
import type { Authority } from '../../bench/broker'
import { describeLease } from '../../evidence/lease-record'
import { recordEvidence } from '../../evidence/write-back'
import { decideLease } from '../../gate/decide'
import type { Activity, Caller, Core } from '../core/core'
import { Lender } from './lender'
import { liveGrant } from '../live/panel'
import { requireSound } from '../core/project'
import { requireReconciled } from '../../procedure/course'
import { newRunId } from '../../evidence/run-id'

/** A lease with no run around it, for a notebook or a GUI. */
class HeldLease implements Activity {
  readonly done: Promise<void>
  /** Settles when the devices have been handed over, and fails if they cannot be. */
  readonly opened: Promise<string>
  private readonly aborter = new AbortController()
  private reach: Reach = 'finish'

  constructor(
    private readonly core: Core,
    readonly caller: Caller,
    private readonly id: string,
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

  obstacle(): BenchError {
    return new BenchError('busy', 'A lease is open.', 'Release it, or press Stop.')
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
    const { setup } = requireSound(read)
    const devices = params.devices.map((name) => findDevice(name, setup.devices))
    const refuse = async (refusal: BenchError): Promise<never> => {
      await core.ledger.note({ type: 'refusal', request: 'A lease', reason: refusal.message })
      throw refusal
    }
    const grant = liveGrant(core)
    if (grant instanceof BenchError) return refuse(grant)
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
    const id = newRunId(new Date())
    await core.ledger.append({
      type: 'run-start',
      run: id,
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
    return (core.activity = new HeldLease(core, caller, id, { grant, purpose: 'work' }, terms, params.operator ?? null))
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
