import type { CodeCheckResult } from '../../../shared/model/loop'
import { markInputApplied, setCheckpoint } from '../../workspace/edit'
import { Attempts } from '../attempts'
import { awaitReview, conclude, confirm } from '../completion'
import { inFlight } from '../continuity'
import type { LoopEnding } from '../ending'
import { describeGap, pickGap } from '../gap'
import type { ProjectSnapshot } from '../host'
import { Work } from '../iteration'
import { phaseOf } from '../phases'
import { implementPrompt } from '../prompts'
import { leftToOperator } from '../requests'
import { loopVerdict, isAtBench, isUntried } from '../verdict'
import { closeDueStreams, noteSpecWritten } from '../streams'
import type { ActiveLoop } from '../active-loop'
import { blockedBy, type TurnOutcome } from '../turn'
import type { Advance } from './pattern'

/** Iterations in the workspace itself: implement, clean up, run the code checks, commit. */
export class Sequence {
  private readonly attempts: Attempts

  constructor(protected readonly loop: ActiveLoop) {
    this.attempts = new Attempts(loop)
  }

  /** With no task given, it takes the most important gap. */
  async step(snapshot: ProjectSnapshot, task?: string): Promise<LoopEnding | null> {
    const { loop, attempts } = this
    const { run, root } = loop
    const codeChecks = await loop.baseline()
    const gap = task ?? pickGap(snapshot, run.hardware, codeChecks)
    const reasons = run.iterations.at(-1)?.reasons ?? []
    const input = snapshot.project.pendingInputs.at(-1)

    return Work.during(loop, gap, loop.repo, async (work) => {
      await attempts.begin(gap, snapshot)
      await setCheckpoint(root, {
        priority: gap,
        next: 'An agent works on that. If you have paused the loop, resume it.',
      })
      const [said, confirmed] = await inFlight(
        loop,
        `iteration ${work.iteration.number}, ${gap}`,
        async (): Promise<[TurnOutcome, boolean]> => {
          const said = await work.turn(
            {
              role: 'implement',
              activity: 'Implementing',
              prompt: implementPrompt(describeGap(snapshot, run.hardware, gap, task), reasons),
            },
            codeChecks,
          )
          if (said.task && !task) work.iteration.title = said.task
          if (said.fault && work.code.length === 0) return [said, false]
          if (input && !said.fault) await markInputApplied(root, input.id)
          if (!said.fault && !said.request && work.code.length) await noteSpecWritten(snapshot, task)
          // Past the review, tidying would make results stale, or give the operator more to read.
          if (!said.fault && !said.request && phaseOf(snapshot) !== 'HARDWARE_VALIDATION') await work.cleanUp()
          const atBench = isAtBench(await loop.read())
          await work.runCodeChecks()
          return [said, said.claimed && !said.request && !atBench && (await confirm(loop, work))]
        },
      )
      if (confirmed && snapshot.project.plan.streams.length) await closeDueStreams(root, run.hardware)
      if (said.fault && work.code.length === 0) work.iteration.status = 'failed'
      else await this.commit(work)

      const after = await loop.read()
      const blocked = blockedBy(said, after)
      if (blocked) return blocked
      const { reasons: faults } = work.iteration
      const atBench = isAtBench(after)
      if (confirmed && faults.length === 0) return this.conclude(after, work.iteration.gates)
      if (said.asksApproval && (atBench || !said.claimed)) {
        return awaitReview(loop.host, loop.store, after, 'The agent has not said that its work is complete.')
      }
      if (atBench && loopVerdict(after, true, loop.store.state.confirmed).ending) return null
      if (atBench && said.claimed && faults.length === 0) {
        if (after.gate.candidate === snapshot.gate.candidate || !isUntried(after)) return leftToOperator(after)
        faults.push(
          'The claim of completion does not count. Your change has not been run on the bench: call `run_procedure`.',
        )
      }
      return attempts.judge(work, after, said.task, said.fault)
    })
  }

  protected async commit(work: Work): Promise<void> {
    await work.commit()
  }

  /** What follows a claim of completion that has been confirmed. */
  protected conclude(snapshot: ProjectSnapshot, codeChecks: CodeCheckResult[]): Promise<LoopEnding | null> {
    const { host, store, run } = this.loop
    return conclude(host, store, snapshot, run.hardware, codeChecks)
  }
}

export function sequential(loop: ActiveLoop): Advance {
  const sequence = new Sequence(loop)
  return (snapshot) => sequence.step(snapshot)
}
