import type { ProjectState } from '../../shared/model/project'
import type { Run } from '../../shared/model/run'
import type { Sourced } from '../../shared/model/workspace'

/** STATE.md's in-flight entry, unless the current run wrote it and will clear it. A run's entry names the run. */
export function foreignInFlight({ continuity: { inFlight } }: ProjectState, run: Run | null): Sourced<string> | null {
  const ours = run && !run.recordError && run.ending?.cause !== 'crash' && inFlight?.value.includes(run.id)
  return ours ? null : inFlight
}
