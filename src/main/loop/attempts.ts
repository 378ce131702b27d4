import { BenchError } from '../../shared/errors'
import { sha256 } from '../system/files'
import { addRuledOut, setCheckpoint } from '../workspace/edit'
import { hashFindings } from '../workspace/summary'
import type { LoopEnding } from './ending'
import { failing } from './code-checks'
import type { ProjectSnapshot } from './host'
import type { Work } from './iteration'
import { isRecordPath } from './own-files'
import type { ActiveLoop } from './active-loop'
import { checkpointOf, DIGEST_CHARS, readTally, type Tally, withAttempt } from './tally'

/** After one attempt with no progress, the agent is told to try another approach. After two, a person is asked. */
const NO_PROGRESS_LIMIT = 2

/** Counts the attempts at a gap, and detects when they stop making progress. */
export class Attempts {
  /** The attempt that is under way. The agent may edit STATE.md meanwhile, so it is written again from here. */
  private tally: Tally = { gap: '', count: 0, fruitless: 0, states: [] }
  /** The agent's own failures say nothing about the gap, and count only within a run. */
  private faults = 0

  constructor(private readonly loop: ActiveLoop) {}

  /** Evidence is compared by its content, so that repeating a run or a record is not progress. */
  private async stateOf({ project, gate }: ProjectSnapshot): Promise<string> {
    const statuses = project.requirements.map(({ id, status }) => id + status)
    const runs = new Set(
      project.runs.map(({ procedure, candidate, verdict, simulated }) =>
        [procedure, candidate, verdict, simulated].join(),
      ),
    )
    const recorded = project.runs.flatMap(({ evidence }) => evidence)
    const codeChecks = failing(this.loop.codeChecks ?? []).map(({ name }) => name)
    const state = JSON.stringify([
      gate.candidate,
      gate.grant?.id,
      statuses,
      [...runs].sort(),
      await hashFindings(project.root, recorded),
      codeChecks,
      project.lastAppliedInput?.value,
    ])
    return sha256(state).slice(0, DIGEST_CHARS)
  }

  private keep(tally: Tally): Promise<void> {
    this.tally = tally
    return setCheckpoint(this.loop.root, checkpointOf(tally))
  }

  async begin(gap: string, snapshot: ProjectSnapshot): Promise<void> {
    await this.keep(withAttempt(readTally(snapshot.project.continuity, gap), await this.stateOf(snapshot)))
  }

  /** Judges a finished attempt. With no progress, it asks the next one for another approach, or ends the loop. */
  async judge(
    work: Work,
    snapshot: ProjectSnapshot,
    approach: string | null,
    fault: string | null,
  ): Promise<LoopEnding | null> {
    const { iteration } = work
    const { gap, states } = this.tally
    // The candidate leaves Markdown out, but writing a document is work too.
    const wrote = work.changes.some(({ path }) => !isRecordPath(path) && /\.md$|^outputs\//i.test(path))
    const isNew = wrote || !states.includes(await this.stateOf(snapshot))
    const fruitless = isNew ? 0 : this.tally.fruitless + (fault ? 0 : 1)
    await this.keep({ ...this.tally, fruitless })
    this.faults = fault && !isNew ? this.faults + 1 : 0
    if (this.faults >= NO_PROGRESS_LIMIT)
      throw new BenchError('internal', `The agent failed twice: ${fault}`, 'Try it by hand.')
    if (isNew || fault) return null

    const tried = (approach ?? (iteration.summary.split('\n').at(-1) || 'No change')).slice(0, 200)
    await addRuledOut(
      this.loop.root,
      `${gap}: ${tried}`,
      `Iteration ${iteration.number} showed nothing new`,
      'There is new evidence or steering',
    )
    const denied = iteration.denials.length ? ` It was denied: ${iteration.denials.join('; ')}.` : ''
    const sentBack = iteration.reasons.join(' ')
    iteration.reasons.push('This attempt changed nothing and found no new evidence. Take a different approach.')
    if (fruitless < NO_PROGRESS_LIMIT) return null
    const request = {
      known: `The gap is "${gap}". The agent's last words were: "${iteration.summary.slice(-500) || 'none'}"`,
      blocker: `${fruitless} attempts in a row changed nothing and found no new evidence. ${sentBack}${denied}`.trim(),
      action: `Read the transcript of iteration ${iteration.number}, and say how to go about "${gap}", or do that part yourself.`,
      result: 'Steering in the Loop view, or an H record.',
      next: 'Start the loop again. It applies your input first.',
    }
    return { outcome: 'stalled', reason: `No progress on "${gap}". ${request.action}`, request }
  }
}
