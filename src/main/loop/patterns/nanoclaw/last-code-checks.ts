import { z } from 'zod'
import type { CodeCheckResult } from '../../../../shared/model/loop'
import type { ActiveLoop } from '../../active-loop'

/** The code checks' last results at the prompt, and the candidate that they hold for, if that is known. */
const schema = z
  .object({ gates: z.array(z.custom<CodeCheckResult>()), candidate: z.string().nullable() })
  .nullable()
  .catch(null)

/** Keeps them for `status`, through a change of the files and to the next session. */
export function keepCodeChecks(loop: ActiveLoop, candidate: string | null): void {
  const codeChecks = loop.codeChecks ?? loop.lastCodeChecks
  if (codeChecks) loop.store.state.patterns.nanoclaw = { gates: codeChecks, candidate: loop.codeChecks && candidate }
}

/** Null if they were never run. `current`: the files are as they were then. */
export function lastCodeChecks(
  { codeChecks, store }: ActiveLoop,
  candidate: string | null,
): { codeChecks: CodeCheckResult[]; current: boolean } | null {
  if (codeChecks) return { codeChecks, current: true }
  const kept = schema.parse(store.state.patterns.nanoclaw)
  return kept && { codeChecks: kept.gates, current: candidate !== null && kept.candidate === candidate }
}
