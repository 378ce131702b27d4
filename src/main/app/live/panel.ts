import { BenchError } from '../../../shared/errors'
import type { Access } from '../../bench/access'
import type { Ticket } from '../../bench/bench'
import type { Holder, Turn } from '../../bench/turn'
import type { Permit } from '../../gate/admission'
import type { Device } from '../../instruments/model'
import type { Caller, Core } from '../core/core'
import type { Live } from './live'
import { History } from './terminal'

/** The hold on the bench of whoever works it by hand, through the control panel and the terminal. */
export class Panel implements Holder {
  private readonly turn: Turn
  /** The devices whose traffic is being kept, each with the function that ends that. */
  private readonly monitored = new Map<string, () => void>()

  private constructor(
    private readonly core: Core,
    private readonly live: Live,
    readonly caller: Caller,
    permit: Permit,
    ticket: Ticket,
  ) {
    this.turn = core.bench.begin(permit, ticket, this)
    void this.turn.ended.then(() => this.leave())
  }

  /** The panel that has the bench, if one has. */
  static of({ bench }: Core): Panel | null {
    const holder = bench.turn?.holder
    return holder instanceof Panel ? holder : null
  }

  /** The caller's hold, begun if need be. */
  static take(core: Core, live: Live, caller: Caller, permit: Permit, ticket: Ticket): Panel {
    const held = Panel.of(core)
    const { approval, purpose } = held?.access.permit ?? {}
    const isSameApproval =
      approval?.id === permit.approval.id &&
      approval.terms === permit.approval.terms &&
      approval.setup.place === permit.approval.setup.place
    const isSame = held?.caller === caller && isSameApproval && purpose === permit.purpose
    return isSame && !held.turn.ending && !ticket.aborted ? held : new Panel(core, live, caller, permit, ticket)
  }

  get access(): Access {
    return this.turn.access
  }

  obstacle(armed: boolean): BenchError | null {
    if (this.turn.ending) return null
    const next = 'Press Release in the Live view, which runs the safe lists.'
    return armed ? new BenchError('busy', 'The bench is being driven by hand.', next) : this.live.monitor.obstacle()
  }

  /** Keeps a device's traffic from now on: the panel's and the safe list's as well as the terminal's. */
  listen(device: Device): void {
    const { bench, publisher } = this.core
    const { histories } = this.live
    if (this.monitored.has(device.name)) return
    const end = bench.broker.monitor(this.access, device, (direction, bytes) => {
      const history = histories.get(device.name) ?? new History()
      histories.set(device.name, history)
      history.add(direction, bytes, Date.now())
      publisher.changed('panel')
    })
    this.monitored.set(device.name, end)
  }

  listensTo(name: string): boolean {
    return this.monitored.has(name)
  }

  private leave(): void {
    for (const end of this.monitored.values()) end()
    this.live.readings.clear()
    this.turn.release()
    this.core.publisher.changed('panel', 'project')
  }
}
