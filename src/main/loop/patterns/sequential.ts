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

  constructor(protected readonly session: Session) {
    this.attempts = new Attempts(session)
  }

  /** With no task given, it takes the most consequential gap. */
  async step(standing: Standing, task?: string): Promise<LoopEnding | null> {
    const { session, attempts } = this
    const { run, root } = session
    const gates = await session.baseline()
    // Work that an earlier run left uncommitted is held to all the gates, since it may be what broke them.
    session.committed ??= session.resumesWork ? [] : gates
    const gap = task ?? pickGap(standing, run.hardware, gates)
    const reasons = run.iterations.at(-1)?.reasons ?? []
    const atBench = phaseOf(standing) === 'HARDWARE_VALIDATION'
    const input = pendingInputs(standing.project).at(-1)

    return Work.during(session, gap, session.repo, async (work) => {
      await attempts.begin(gap, standing)
      const [said, confirmed] = await inFlight(
        session,
        `iteration ${work.iteration.number}, ${gap}`,
        async (): Promise<[Said, boolean]> => {
          const said = await work.turn(
            { role: 'implement', activity: 'Implementing', prompt: implementPrompt(gap, reasons) },
            gates,
          )
          if (said.task && !task) work.iteration.title = said.task
          if (said.fault && work.code.length === 0) return [said, false]
          if (input && !said.fault) await markInputApplied(root, input.id)
          if (!said.fault && !said.request) await work.cleanUp()
          await work.runGates()
          return [said, said.claimed && !said.request && !atBench && (await confirm(session, work))]
        },
      )
      if (said.fault && work.code.length === 0) work.iteration.status = 'failed'
      else await this.commit(work)

      const after = await session.read()
      const blocked = blockedBy(said, after)
      if (blocked) return blocked
      if (atBench && said.claimed && after.gate.grant?.status !== 'changed' && work.iteration.reasons.length === 0) {
        return atGate(after, true, session.store.state.confirmed).ending ?? leftToOperator(after)
      }
      if (confirmed && work.iteration.reasons.length === 0) return this.conclude(after, work.iteration.gates)
      const reached = atBench && atGate(after, true, session.store.state.confirmed).ending
      return reached ? null : attempts.judge(work, after, said.task, said.fault)
    })
  }

  protected async commit(work: Work): Promise<void> {
    if (await work.commit(this.session.committed ?? [])) this.session.committed = work.iteration.gates
  }

  /** What follows a claim of completion that has been confirmed. */
  protected conclude(standing: Standing, gates: GateResult[]): Promise<LoopEnding | null> {
    const { host, store, run } = this.session
    return conclude(host, store, standing, run.hardware, gates)
  }
}

export function sequential(session: Session): Advance {
  const sequence = new Sequence(session)
  return (standing) => sequence.step(standing)
}
