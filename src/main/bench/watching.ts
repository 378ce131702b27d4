import type { TripView } from '../../shared/model/bench'
import { labelAt } from '../../shared/model/places'
import type { Ending } from '../../shared/model/run'
import type { Permit } from '../gate/admission'
import type { Approval } from '../gate/approval'
import type { Request } from '../gate/send'
import { pinnedSetup } from '../instruments/setup'
import type { Trip } from '../instruments/trips'
import type { Log } from '../ledger/state'
import { abortable } from '../system/time'
import type { Access } from './access'
import type { Broker } from './broker'
import type { Outputs } from './outputs/outputs'
import { TripWatch } from './trips'
import { realDevices, wiredAs } from './wiring'

export interface WatchingPorts {
  log: Log
  outputs: Outputs
  changed?(): void
  /** A trip has fired, and its ending has begun. */
  tripped?(trips: TripView[], approval: Approval, ended: Promise<unknown>): void
}

/** Keeps the one watch on a bench's trips, and ends the work when one fires. */
export class Watching {
  /** The watch under way, or the last one. */
  watch: TripWatch | null = null
  /** The trips that have fired since an operator last began some work. An agent's next watch must not hide them. */
  private fresh: TripView[] = []

  constructor(
    private readonly ports: WatchingPorts,
    private readonly broker: Broker,
    private readonly alarm: (ending: Ending) => Promise<void>,
  ) {}

  get views(): TripView[] {
    return this.watch?.views ?? []
  }

  /** Those of them that `views` no longer shows. */
  get unseen(): TripView[] {
    return this.fresh.filter(({ watch }) => !this.views.some((view) => view.watch === watch && view.fired))
  }

  get active(): TripWatch | null {
    return this.watch?.stopped === false ? this.watch : null
  }

  /** Some work begins. That of an operator, who has seen the trips, starts afresh. */
  begin({ purpose }: Permit): void {
    if (purpose === 'run' || purpose === 'hand' || purpose === 'lease') this.fresh = []
    if (this.watch?.stopped && purpose !== 'rehearsal' && purpose !== 'hand') this.watch = null
  }

  stopAt(place: string): void {
    if (this.watch?.approval.setup.place === place) this.watch.stop()
  }

  /** The trips are watched from before anything is driven. A shutdown on its own may go on with a trip still broken. */
  async beforeDriving({ permit, signal, unhurried }: Access, request: Request): Promise<void> {
    const switchesOn = request.class === 'actuate' && !request.towardsSafe
    if (permit.purpose === 'shutdown' && unhurried && this.watch?.isDue) await abortable(this.watch.readAgain(), signal)
    if (permit.purpose === 'shutdown' && !switchesOn) return
    signal.throwIfAborted()
    const watch = this.start(permit.approval)
    if (!watch || request.towardsSafe) return
    await abortable(watch.ready, signal)
    watch.isDue = true
  }

  /** Null for an approval that has no trips. */
  start(approval: Approval): TripWatch | null {
    const { active, broker } = this
    if (active?.approval.id === approval.id && active.approval.setup.place === approval.setup.place) return active
    this.watch?.stop()
    if (pinnedSetup(approval).trips.length === 0) return (this.watch = null)
    return (this.watch = new TripWatch(approval, realDevices(broker.wiring, approval), {
      broker,
      fired: (trip, cause, isBreach) => this.fired(approval, trip, cause, isBreach),
      changed: () => this.ports.changed?.(),
    }))
  }

  private fired(approval: Approval, { name, device }: Trip, cause: string, isBreach: boolean): void {
    const { outputs, log } = this.ports
    const { place } = approval.setup
    const detail = place ? `At ${place}: ${cause}` : cause
    // Whoever switched it on, a device that reads outside its own trip is not left as it is.
    if (isBreach && Array.isArray(device.safe) && !outputs.isArmed(device)) {
      const identity = this.broker.identityOf(device)
      // The ending saves it again, and says if that fails.
      outputs.arm({ ...wiredAs(this.broker.wiring, approval, device), approval, identity }, null).catch(() => {})
    }
    const ended = this.alarm({ cause: 'failed', detail })
    void log.note({ type: 'trip', grant: approval.id, watch: labelAt(name, place), detail })
    this.fresh = [...this.unseen, ...this.views.filter((view) => view.fired)]
    this.ports.tripped?.(this.views, approval, ended)
  }
}
