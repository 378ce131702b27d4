import type { Params } from '../../../shared/api'
import { BenchError, toFailure } from '../../../shared/errors'
import { DEFAULT_GRACE_MS, type Lease, type LeaseOutcome, type LeaseTerms } from '../../bench/lease/lease'
import type { Turn } from '../../bench/turn'
import { describeLease } from '../../evidence/lease-record'
import { newRunId } from '../../evidence/run-id'
import { recordEvidence } from '../../evidence/record-evidence'
import { isTroubled } from '../../gate/safety'
import { findDevice } from '../../instruments/actions'
import { pinnedSetup } from '../../instruments/setup'
import { requireSound } from '../../procedure/course'
import type { Caller, Core } from '../core/core'
import { Lender } from './lender'

const RELEASED = { cause: 'completed', detail: 'The lease was released.' } as const
const obstacle = (): BenchError => new BenchError('busy', 'A lease is open.', 'Release it, or press Stop.')

/** A lease with no run around it, for a notebook or a GUI. */
class HeldLease {
  /** Settles when the devices have been handed over, and fails if they cannot be. */
  readonly opened: Promise<string>

  constructor(
    private readonly core: Core,
    private readonly turn: Turn,
    private readonly id: string,
    private readonly terms: LeaseTerms,
    private readonly operator: string | null,
  ) {
    const held = new Lender(core, id, null, true, core.project.candidate).lend(turn.access, terms, () => {})
    void this.end(held)
    this.opened = this.whenOpen(held)
  }

  private async end(held: Promise<LeaseOutcome>): Promise<void> {
    const { core, turn, terms, operator } = this
    // Whoever opened it is told why it failed.
    const outcome = await held.catch(() => null)
    await turn.end(RELEASED, outcome !== null && !outcome.exitCode ? 'finish' : 'abort')
    const view = core.lease?.view.id.startsWith(this.id) ? core.lease.view : null
    if (outcome && view) {
      const simulated = terms.devices.some((device) => core.bench.wiring.isSimulated(device))
      const facts = { view, outcome, grant: turn.access.permit.grant, operator, simulated, bench: core.bench.state }
      try {
        view.evidence = [await recordEvidence(core.site.root, core.ledger, describeLease(facts), outcome.files)]
        await core.ledger.publish()
      } catch (error) {
        view.output += `\nNot recorded: ${toFailure(error).message}\n`
      }
    }
    await core.refresh()
    if (view) view.status = 'ended'
    turn.release()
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
      .catch((error: unknown) => this.turn.released.then(() => Promise.reject(error)))
      .finally(unsubscribe)
    return core.lease?.view.id ?? ''
  }
}

export async function openLease(core: Core, params: Params<'lease.open'>, caller: Caller): Promise<{ id: string }> {
  const { bench, ledger } = core
  const { ticket } = bench
  const { command = null, tap = false, operator = null, confirmUnsafe } = params
  const held = await core.change(async (read) => {
    bench.requireFree()
    const { setup, candidate } = requireSound(read)
    for (const name of params.devices) findDevice(name, setup.devices)
    const permit = await core.cleared('A lease', () => bench.admit({ purpose: 'lease', candidate, confirmUnsafe }))
    const devices = params.devices.map((name) => findDevice(name, pinnedSetup(permit.grant).devices))
    await core.cleared('A lease', () => bench.broker.leaseRefusal({ permit }, devices))
    if (isTroubled(bench.state)) {
      await ledger.append({ type: 'confirmation', operator, of: `a lease while the bench was ${bench.state}` })
    }
    const id = newRunId(new Date())
    await ledger.append({ type: 'run-start', run: id, procedure: 'lease', grant: permit.grant.id, spendsUse: true })
    const terms = { command, devices, tap, collect: null, timeoutMs: null, graceMs: DEFAULT_GRACE_MS }
    return new HeldLease(core, bench.begin(permit, ticket, { caller, obstacle }), id, terms, operator)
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
  const { view } = requireLease(core, lease)
  if (view.run) throw new BenchError('input', 'That lease belongs to a run.', 'Press Stop to end it.')
  // A command that has to be interrupted has not ended well, so it gets no finish list.
  await core.halt(RELEASED, view.command === null ? 'finish' : 'abort')
  return null
}
