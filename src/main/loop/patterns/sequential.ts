import type { GateResult } from '../../../shared/model/loop'
import { markInputApplied } from '../../workspace/edit'
import { Attempts } from '../attempts'
import { conclude, confirm } from '../completion'
import { inFlight } from '../continuity'
import type { LoopEnding } from '../ending'
import { pendingInputs, pickGap } from '../gap'
import type { Standing } from '../host'
import { Work } from '../iteration'
import { phaseOf } from '../phases'
import { implementPrompt } from '../prompts'
import { atGate, leftToOperator } from '../review-gate'
import type { Session } from '../session'
import { blockedBy, type Said } from '../turn'
import type { Advance } from './pattern'

/** Iterations in the workspace itself: implement, clean up, run the gates, commit. */
export class Sequence {
  private readonly attempts: Attempts
  /** The gates as of the last commit. */
  private committed: GateResult[] | null = null

  constructor(private readonly session: Session) {
    this.attempts = new Attempts(session)
  }

  /** With no task given, it takes the most consequential gap. */
  async step(standing: Standing, task?: string): Promise<LoopEnding | null> {
    const { session, attempts } = this
    const { run, root } = session
    const gates = await session.baseline()
    // Work that an earlier run left uncommitted is held to all the gates, since it may be what broke them.
    this.committed ??= session.resumesWork ? [] : gates
    const gap = task ?? pickGap(standing, run.hardware, gates)
    const reasons = run.iterations.at(-1)?.reasons ?? []
    const atBench = phaseOf(standing) === 'HARDWARE_VALIDATION'
    const input = pendingInputs(standing.project).at(-1)

    return Work.during(session, gap, session.repo, async (work) => {
      await attempts.begin(gap, standing)
      const [said, confirmed] = await inFlight(session, `iteration ${work.iteration.number}, ${gap}`, async (): Promise<[Said, boolean]> => {
        const said = await work.turn({ role: 'implement', activity: 'Implementing', prompt: implementPrompt(gap, reasons) }, gates)
        if (said.task && !task) work.iteration.title = said.task
        if (said.fault && work.code.length === 0) return [said, false]
        if (input && !said.fault) await markInputApplied(root, input.id)
        if (!said.fault && !said.request) await work.cleanUp()
        await work.runGates()
        return [said, said.claimed && !said.request && !atBench && (await confirm(session, work))]
      })
      if (said.fault && work.code.length === 0) work.iteration.status = 'failed'
      else if (await work.commit(this.committed ?? [])) this.committed = work.iteration.gates

      const after = await session.read()
      const blocked = blockedBy(said, after)
      if (blocked) return blocked
      if (atBench && said.claimed && after.gate.grant?.status !== 'changed' && work.iteration.reasons.length === 0) {
        return atGate(after, true, session.store.state.confirmed).ending ?? leftToOperator(after)
      }
      if (confirmed && work.iteration.reasons.length === 0) {
        return conclude(session.host, session.store, after, run.hardware, work.iteration.gates)
      }
      const reached = atBench && atGate(after, true, session.store.state.confirmed).ending
      return reached ? null : attempts.judge(work, after, said.task, said.fault)
    })
  }
}

export function sequential(session: Session): Advance {
  const sequence = new Sequence(session)
  return (standing) => sequence.step(standing)
}
