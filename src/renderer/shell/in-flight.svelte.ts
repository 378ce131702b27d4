import type { Continuity } from '../../shared/model/workspace'
import { app } from '../core/state.svelte'

/** STATE.md's in-flight entry, unless it is the one that the current run wrote, which names the run. */
export function foreignInFlight(): { readonly entry: Continuity['inFlight'] } {
  const entry = $derived.by(() => {
    const found = app.project?.continuity.inFlight ?? null
    const ours =
      app.run && !app.run.recordError && app.run.ending?.cause !== 'crash' && found?.value.includes(app.run.id)
    return ours ? null : found
  })
  return {
    get entry() {
      return entry
    },
  }
}
