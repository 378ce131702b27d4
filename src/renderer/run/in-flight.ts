import type { ProjectState } from '../../shared/model/project'
import type { Run } from '../../shared/model/run'
import type { Sourced } from '../../shared/model/workspace'
import { app } from '../core/state.svelte'

/** STATE.md's in-flight entry, unless the current run or loop wrote it and will clear it. Such an entry names its writer. */
export function foreignInFlight({ continuity: { inFlight } }: ProjectState, run: Run | null): Sourced<string> | null {
  const ours = run && !run.recordError && run.ending?.cause !== 'crash' && inFlight?.value.includes(run.id)
  const loop = app.looping
  const looping = loop && inFlight?.value.includes(loop.id) && !inFlight.value.includes('; also: ')
  const atPlaces = app.runningAtPlaces && app.places?.runs.some(({ run: id }) => id && inFlight?.value.includes(id))
  return ours || looping || atPlaces ? null : inFlight
}
