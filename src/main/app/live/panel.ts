import { BenchError } from '../../../shared/errors'
import type { Ending } from '../../../shared/model/run'
import type { Reach } from '../../bench/bench'
import type { Authority } from '../../bench/broker'
import { notLive, statusOf } from '../../gate/decide'
import type { Grant } from '../../ledger/events'
import type { Activity, Caller, Core } from '../core/core'
import { History } from './terminal'

/** The approval that stands for the candidate, or why none does. */
export function liveGrant({ ledger, project }: Core): Grant | BenchError {
  const record = ledger.state.newest
  if (!record) return notLive('none')
  const status = statusOf(record, project.candidate, Date.now())
  return status === 'live' ? record.grant : notLive(status)
}

/** The grant that a command by hand would go under, or why there is none. */
export function panelGrant(core: Core): Grant | BenchError {
  const { bench, ledger, project } = core
  if (bench.crashed) {
    return new BenchError('refused', 'Benchgate last ended with the bench armed.', 'Look at the bench, and reconcile.')
  }
  const failure = ledger.failure ?? project.failure
  if (failure) return failure
  const grant = liveGrant(core)
  if (grant instanceof BenchError || !grant.confined) return grant
  const message = 'The approval covers only some sections of the procedure.'
  return new BenchError('refused', message, 'To drive devices by hand, approve all its sections.')
}

/** The operator's hold on the bench, through the control panel and the terminal. */
export class Panel implements Activity {
  readonly authority: Authority
  readonly done: Promise<void>
  private readonly abort = new AbortController()
  private readonly monitored = new Set<string>()
  private finish: () => void = () => {}

  private constructor(
    private readonly core: Core,
    readonly caller: Caller,
    grant: Grant,
  ) {
    this.authority = { grant, purpose: 'work', signal: this.abort.signal }
    this.done = new Promise((resolve) => (this.finish = resolve))
  }

  /** The caller's hold, begun if need be. */
  static take(core: Core, caller: Caller, grant: Grant): Panel {
    const { activity } = core
    const isSame = activity instanceof Panel && activity.caller === caller && activity.authority.grant === grant
    if (isSame && !activity.abort.signal.aborted) return activity
    core.requireIdle()
    return (core.activity = new Panel(core, caller, grant))
  }

  obstacle(): BenchError | null {
    if (this.abort.signal.aborted) return new BenchError('busy', 'The bench is being made safe.', 'Try again.')
    if (!this.core.bench.armed) return this.core.monitor.obstacle()
    const next = 'Press Release in the Live view, which runs the safe lists.'
    return new BenchError('busy', 'The bench is being driven by hand.', next)
  }

  giveWay(): void {
    this.abort.abort(new BenchError('stopped', 'Something else took the bench.', 'Try again when it has ended.'))
    void this.core.bench.broker.closeAll()
    this.leave()
  }

  async interrupt({ detail }: Ending, reach: Reach): Promise<void> {
    const { bench, ledger } = this.core
    this.abort.abort(new BenchError('stopped', detail, 'Send it again if it is still wanted.'))
    await bench.secure(reach)
    this.leave()
    void ledger.publish().then(this.finish, this.finish)
  }

  /** Keeps a device's traffic from now on: the panel's and the safe list's as well as the terminal's. */
  listen(name: string): void {
    const { bench, panel, publisher } = this.core
    this.monitored.add(name)
    bench.broker.monitor(name, (direction, bytes) => {
      const history = panel.histories.get(name) ?? new History()
      panel.histories.set(name, history)
      history.add(direction, bytes, Date.now())
      publisher.changed('panel')
    })
  }

  listensTo(name: string): boolean {
    return this.monitored.has(name)
  }

  private leave(): void {
    const { core } = this
    if (core.activity !== this) return
    for (const name of this.monitored) core.bench.broker.monitor(name, null)
    core.panel.readings.clear()
    core.activity = null
    core.publisher.changed('panel', 'project')
  }
}
