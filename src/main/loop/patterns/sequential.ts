import type { GateResult } from '../../../shared/model/loop'
import { markInputApplied } from '../../workspace/edit'
import { Attempts } from '../attempts'
import { conclude, confirm } from '../completion'
import { inFlight } from '../continuity'
import type { LoopEnding } from '../ending'
import { pickGap } from '../gap'
import type { ProjectSnapshot } from '../host'
import { Work } from '../iteration'
import { phaseOf } from '../phases'
import { implementPrompt } from '../prompts'
import { atGate, leftToOperator } from '../review-gate'
import type { ActiveLoop } from '../active-loop'
import { blockedBy, type TurnOutcome } from '../turn'
import type { Advance } from './pattern'

/** Iterations in the workspace itself: implement, clean up, run the gates, commit. */
export class Sequence {
  private readonly attempts: Attempts

  constructor(protected readonly loop: ActiveLoop) {
    this.attempts = new Attempts(loop)
  }

  /** With no task given, it takes the most important gap. */
  async step(snapshot: ProjectSnapshot, task?: string): Promise<LoopEnding | null> {
    const { loop, attempts } = this
    const { run, root } = loop
    const gates = await loop.baseline()
    // Work that an earlier run left uncommitted must pass all the gates, since it may be what broke them.
    loop.committed ??= loop.resumesWork ? [] : gates
    const gap = task ?? pickGap(snapshot, run.hardware, gates)
    const reasons = run.iterations.at(-1)?.reasons ?? []
    const atBench = phaseOf(snapshot) === 'HARDWARE_VALIDATION'
    const input = snapshot.project.pendingInputs.at(-1)

    return Work.during(loop, gap, loop.repo, async (work) => {
      await attempts.begin(gap, snapshot)
      const [said, confirmed] = await inFlight(
        loop,
        `iteration ${work.iteration.number}, ${gap}`,
        async (): Promise<[TurnOutcome, boolean]> => {
          const said = await work.turn(
            { role: 'implement', activity: 'Implementing', prompt: implementPrompt(gap, reasons) },
            gates,
          )
          if (said.task && !task) work.iteration.title = said.task
          if (said.fault && work.code.length === 0) return [said, false]
          if (input && !said.fault) await markInputApplied(root, input.id)
          if (!said.fault && !said.request) await work.cleanUp()
          await work.runGates()
          return [said, said.claimed && !said.request && !atBench && (await confirm(loop, work))]
        },
      )
      if (said.fault && work.code.length === 0) work.iteration.status = 'failed'
      else await this.commit(work)

      const after = await loop.read()
      const blocked = blockedBy(said, after)
      if (blocked) return blocked
      if (atBench && said.claimed && after.gate.grant?.status !== 'changed' && work.iteration.reasons.length === 0) {
        return atGate(after, true, loop.store.state.confirmed).ending ?? leftToOperator(after)
      }
      if (confirmed && work.iteration.reasons.length === 0) return this.conclude(after, work.iteration.gates)
      const reached = atBench && atGate(after, true, loop.store.state.confirmed).ending
      return reached ? null : attempts.judge(work, after, said.task, said.fault)
    })
  }

  protected async commit(work: Work): Promise<void> {
    if (await work.commit(this.loop.committed ?? [])) this.loop.committed = work.iteration.gates
  }

  /** What follows a claim of completion that has been confirmed. */
  protected conclude(snapshot: ProjectSnapshot, gates: GateResult[]): Promise<LoopEnding | null> {
    const { host, store, run } = this.loop
    return conclude(host, store, snapshot, run.hardware, gates)
  }
}

export function sequential(loop: ActiveLoop): Advance {
  const sequence = new Sequence(loop)
  return (snapshot) => sequence.step(snapshot)
}
