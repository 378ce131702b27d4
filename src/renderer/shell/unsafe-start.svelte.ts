import { isTroubled } from '../../shared/model/bench'
import { app } from '../core/state.svelte'

/** The one question before a validation or a lease begins on a bench that is not known to be safe. */
class UnsafeStart {
  /** Set while the operator is being asked. */
  asking = $state.raw<((confirmed: boolean) => void) | null>(null)

  /** Starts the work, unless the operator thinks better of it. A sound bench meets no question. */
  async guard(start: (confirmUnsafe: boolean) => Promise<unknown>): Promise<void> {
    const ask = isTroubled(app.bench?.state ?? null) && !app.bench?.interruption
    const confirmed = ask && (await new Promise<boolean>((resolve) => (this.asking = resolve)))
    this.asking = null
    if (confirmed || !ask) await start(confirmed)
  }
}

export const unsafeStart = new UnsafeStart()
