import { BenchError } from '../../../shared/errors'
import { Lease, type LeaseHooks, type LeaseOutcome, type LeaseTerms } from '../../bench/lease/lease'
import type { Access } from '../../bench/access'
import type { Bench } from '../../bench/bench'
import { runFolder } from '../../evidence/artifacts'
import { allowsGated, statusOf } from '../../gate/approval'
import type { Candidate } from '../../workspace/candidate/candidate'
import { changedFiles, productsOf } from '../../workspace/candidate/products'
import { canConfine } from '../../system/linux-sandbox'
import type { Core } from '../core/core'

interface Work {
  id: string
  run: string | null
  attended: boolean
  bench: Bench
  /** A rehearsal has a bench of simulators. The others that it may be beside are labgrid places. */
  setting: 'alone' | 'beside others' | 'rehearsal'
}

/** The leases of one run, or one lease on its own. Each runs only the code that was approved. */
export class Lender {
  private count = 0
  /** Settles when the last lease has ended and its results are in. Never fails. */
  settled: Promise<unknown> = Promise.resolve()

  /** The workspace as it was approved, with what these leases have written since. */
  private expected: Candidate | null

  constructor(
    private readonly core: Core,
    private readonly work: Work,
  ) {
    this.expected = core.project.candidate
  }

  /** `ended` is given the outcome even when the lease was cut short. */
  lend(
    access: Access,
    terms: LeaseTerms,
    hooks: LeaseHooks,
    ended: (outcome: LeaseOutcome) => void,
  ): Promise<LeaseOutcome> {
    const outcome = this.hold(access, terms, hooks).then((result) => (ended(result), result))
    this.settled = outcome.catch(() => {})
    return outcome
  }

  private async hold(access: Access, terms: LeaseTerms, hooks: LeaseHooks): Promise<LeaseOutcome> {
    const { core } = this
    const { id, run, attended, bench, setting } = this.work
    const isRehearsal = setting === 'rehearsal'
    const { candidate: before } = await core.refresh()
    const [changed] = before && this.expected ? await changedFiles(this.expected, before) : ['The workspace']
    if ((changed && !isRehearsal) || !before) {
      throw new BenchError(
        'refused',
        `${changed} has changed since it was approved.`,
        'Review the change and approve it.',
      )
    }
    const confined = terms.command !== null && (await canConfine())
    access.signal.throwIfAborted()

    const name = `lease-${++this.count}`
    const lease = new Lease(`${id}/${name}`, run, terms, {
      root: core.site.root,
      resources: core.resources,
      stationHome: core.station.home,
      folder: `${runFolder(id)}/${name}`,
      attended,
      sharesWorkspace: setting === 'beside others',
      confined,
      broker: bench.broker,
      log: bench.log,
      access,
      hooks,
      guardian: core.guardian,
      changed: () => core.publisher.changed('lease'),
    })
    if (setting !== 'beside others') core.lease = lease
    let outcome: LeaseOutcome | undefined
    try {
      outcome = await lease.hold(bench.lend(access, terms.gated ? [] : terms.devices))
      return outcome
    } finally {
      const { candidate: after } = await core.refresh()
      const products =
        after && (!isRehearsal || this.isApproved(before))
          ? await productsOf(before, after, core.ledger.state.products, outcome?.reports)
          : []
      const log = products.length ? core.ledger : bench.log
      await log.note({ type: 'lease-end', lease: lease.view.id, exitCode: lease.view.exitCode, products })
      this.expected = products.length ? (await core.refresh()).candidate : after
      if (run) lease.view.status = 'ended'
      core.publisher.changed('lease')
    }
  }

  /** What a rehearsal of approved code writes costs no approval, as in a run. Other code may not add files so. */
  private isApproved(candidate: Candidate): boolean {
    const record = this.core.ledger.state.newest
    return record !== null && allowsGated(record.approval) && statusOf(record, candidate, Date.now()) === 'live'
  }
}
