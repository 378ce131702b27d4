import { BenchError } from '../../../shared/errors'
import { Lease, type LeaseOutcome, type LeaseTerms } from '../../bench/lease/lease'
import type { Access } from '../../bench/access'
import { runFolder } from '../../evidence/artifacts'
import type { Candidate } from '../../workspace/candidate/candidate'
import { changedFiles, productsOf } from '../../workspace/candidate/products'
import { canConfine } from '../../system/linux-sandbox'
import type { Core } from '../core/core'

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
  lend(access: Access, terms: LeaseTerms, ended: (outcome: LeaseOutcome) => void): Promise<LeaseOutcome> {
    const outcome = this.hold(access, terms).then((result) => (ended(result), result))
    this.settled = outcome.catch(() => {})
    return outcome
  }

  private async hold(access: Access, terms: LeaseTerms): Promise<LeaseOutcome> {
    const { core } = this
    const { candidate: before } = await core.refresh()
    const [changed] = before && this.expected ? await changedFiles(this.expected, before) : ['The workspace']
    if (changed || !before) {
      throw new BenchError(
        'refused',
        `${changed} has changed since it was approved.`,
        'Review the change and approve it.',
      )
    }
    const confined = terms.command !== null && (await canConfine())
    access.signal.throwIfAborted()

    const name = `lease-${++this.count}`
    const lease = new Lease(`${this.id}/${name}`, this.run, terms, {
      root: core.site.root,
      stationHome: core.station.home,
      folder: `${runFolder(this.id)}/${name}`,
      attended: this.attended,
      confined,
      broker: core.bench.broker,
      log: core.ledger,
      access,
      guardian: core.guardian,
      changed: () => core.publisher.changed('lease'),
    })
    core.lease = lease
    try {
      return await lease.hold(core.bench.lend(access, terms.devices))
    } finally {
      const { candidate: after } = await core.refresh()
      const products = after ? await productsOf(before, after, core.ledger.state.products) : []
      await core.ledger.note({ type: 'lease-end', lease: lease.view.id, exitCode: lease.view.exitCode, products })
      this.expected = products.length ? (await core.refresh()).candidate : after
      if (this.run) lease.view.status = 'ended'
      core.publisher.changed('lease')
    }
  }
}
