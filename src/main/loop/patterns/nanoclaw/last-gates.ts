import { z } from 'zod'
import type { GateResult } from '../../../../shared/model/loop'
import type { ActiveLoop } from '../../active-loop'

/** The gates' last results at the prompt, and the candidate that they hold for, if that is known. */
const schema = z
  .object({ gates: z.array(z.custom<GateResult>()), candidate: z.string().nullable() })
  .nullable()
  .catch(null)

/** Keeps them for `status`, through a change of the files and to the next session. */
export function keepGates(loop: ActiveLoop, candidate: string | null): void {
  const gates = loop.gates ?? loop.lastGates
  if (gates) loop.store.state.patterns.nanoclaw = { gates, candidate: loop.gates && candidate }
}

/** Null if they were never run. `current`: the files are as they were then. */
export function lastGates(
  { gates, store }: ActiveLoop,
  candidate: string | null,
): { gates: GateResult[]; current: boolean } | null {
  if (gates) return { gates, current: true }
  const kept = schema.parse(store.state.patterns.nanoclaw)
  return kept && { gates: kept.gates, current: candidate !== null && kept.candidate === candidate }
}
