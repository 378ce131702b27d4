import { BenchError } from '../../shared/errors'
import { addRuledOut, setCheckpoint } from '../workspace/edit'
import { hashFindings } from '../workspace/summary'
import type { LoopEnding } from './ending'
import { failing } from './gates'
import type { ProjectSnapshot } from './host'
import type { Work } from './iteration'
import { isRecordPath } from './own-files'
import type { ActiveLoop } from './active-loop'

/** After one attempt with no progress, the agent is told to try another approach. After two, a person is asked. */
const NO_PROGRESS_LIMIT = 2

/** Counts the attempts at a gap, and detects when they stop making progress. */
export class Attempts {
  private gap = ''
  private count = 0
  private barren = 0
  private faults = 0
  /** Each state that the project has been in. Returning to one is not progress. */
  private readonly seen = new Set<string>()

  constructor(private readonly loop: ActiveLoop) {}

  /** Evidence is compared by its content, so that repeating a run or a record is not progress. */
  private async stateOf({ project, gate }: ProjectSnapshot, documents: string): Promise<string> {
    const statuses = project.requirements.map(({ id, status }) => id + status)
    const runs = new Set(
      project.runs.map(({ procedure, candidate, verdict, simulated }) =>
        [procedure, candidate, verdict, simulated].join(),
      ),
    )
    const recorded = project.runs.flatMap(({ evidence }) => evidence)
    const gates = failing(this.loop.gates ?? []).map(({ name }) => name)
    return JSON.stringify([
      gate.candidate,
      documents,
      statuses,
      [...runs].sort(),
      await hashFindings(project.root, recorded),
      gates,
      project.lastAppliedInput?.value,
    ])
  }

  private documents = ''

  async begin(gap: string, snapshot: ProjectSnapshot): Promise<void> {
    if (gap !== this.gap) Object.assign(this, { gap, count: 0, barren: 0 })
    this.seen.add(await this.stateOf(snapshot, this.documents))
    await setCheckpoint(this.loop.root, { attempts: `${++this.count} on "${gap}"` })
  }

  /** Judges a finished attempt. With no progress, it asks the next one for another approach, or ends the loop. */
  async judge(
    work: Work,
    snapshot: ProjectSnapshot,
    approach: string | null,
    fault: string | null,
  ): Promise<LoopEnding | null> {
    const { iteration } = work
    // The candidate leaves Markdown out, but writing a document is work too.
    if (work.changes.some(({ path }) => !isRecordPath(path) && /\.md$|^outputs\//i.test(path)))
      this.documents = work.tree
    const isNew = !this.seen.has(await this.stateOf(snapshot, this.documents))
    this.barren = isNew ? 0 : this.barren + 1
    this.faults = fault && !isNew ? this.faults + 1 : 0
    if (this.faults >= NO_PROGRESS_LIMIT)
      throw new BenchError('internal', `The agent failed twice: ${fault}`, 'Try it by hand.')
    if (isNew || fault) return null

    const tried = (approach ?? (iteration.summary.split('\n').at(-1) || 'No change')).slice(0, 200)
    await addRuledOut(
      this.loop.root,
      `${this.gap}: ${tried}`,
      `Iteration ${iteration.number} showed nothing new`,
      'There is new evidence or steering',
    )
    const denied = iteration.denials.length ? ` It was denied: ${iteration.denials.join('; ')}.` : ''
    const sentBack = iteration.reasons.join(' ')
    iteration.reasons.push('This attempt changed nothing and found no new evidence. Take a different approach.')
    if (this.barren < NO_PROGRESS_LIMIT) return null
    const request = {
      known: `The gap is "${this.gap}". The agent's last words were: "${iteration.summary.slice(-500) || 'none'}"`,
      blocker:
        `${NO_PROGRESS_LIMIT} attempts in a row changed nothing and found no new evidence. ${sentBack}${denied}`.trim(),
      action: `Read the transcript of iteration ${iteration.number}, and say how to go about "${this.gap}", or do that part yourself.`,
      result: 'Steering in the Loop view, or an H record.',
      next: 'Start the loop again. It applies your input first.',
    }
    return { outcome: 'stalled', reason: `No progress on "${this.gap}". ${request.action}`, request }
  }
}
