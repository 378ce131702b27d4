import PQueue from 'p-queue'
import type { Site } from '../station/station'
import { clearInFlight, type InFlightUndo, setInFlight } from '../workspace/edit'
import { Journal, type Journalled } from './journal'

/** The real runs of a workspace that have no record yet. They share one in-flight entry in STATE.md. */
export class Journals {
  readonly underWay = new Set<Journalled>()
  private readonly queue = new PQueue({ concurrency: 1 })
  private waitingToClose = 0

  /** `interrupted` are those whose owner died in them, or whose record could not be written. */
  constructor(
    private readonly site: Site,
    public interrupted: Journalled[],
  ) {}

  /** Says in STATE.md that a run is about to begin. */
  announce(journalled: Journalled, journal: Journal): Promise<void> {
    const { procedure, id } = journalled.run
    const text = `Benchgate ${procedure} run ${id}. Done when its record is written. If it stays here, check the bench and run benchgate reconcile.`
    const keep = (undo: InFlightUndo): Promise<void> => {
      journalled.inFlight = undo
      journal.add({ type: 'in-flight', undo })
      return journal.flush()
    }
    return this.queue.add(async () => {
      const shared = [...this.underWay].find(({ inFlight }) => inFlight)?.inFlight
      await (shared ? keep(shared) : setInFlight(this.site.root, text, keep))
    })
  }

  /**
   * Has `record` write an ended run into the workspace, one run at a time. It is told whether more records follow at
   * once. The in-flight entry is cleared last.
   */
  close(journalled: Journalled, record: (moreFollow: boolean) => Promise<void>): Promise<void> {
    this.waitingToClose += 1
    return this.queue.add(async () => {
      this.waitingToClose -= 1
      // If the record is cut short, the next owner finishes the same one: from this, or else from the run's events.
      await Journal.conclude(this.site, journalled).catch(() => {})
      await record(this.waitingToClose > 0)
      const { inFlight, run } = journalled
      const others = [...this.underWay, ...this.interrupted].filter((each) => each !== journalled)
      if (inFlight && !others.some((each) => each.inFlight?.ours === inFlight.ours)) {
        await clearInFlight(this.site.root, inFlight)
      }
      await Journal.discard(this.site, run)
      this.underWay.delete(journalled)
      this.interrupted = this.interrupted.filter((each) => each !== journalled)
    })
  }

  /** Its record could not be written, and is tried again before the next run. */
  postpone(journalled: Journalled): void {
    if (this.underWay.delete(journalled)) this.interrupted.push(journalled)
  }
}
