import { BenchError } from '../../shared/errors'
import { addRuledOut, setCheckpoint } from '../workspace/edit'
import type { LoopEnding } from './ending'
import { failing } from './gates'
import type { Standing } from './host'
import type { Work } from './iteration'
import { isRecordPath } from './own-files'
import type { Session } from './session'

/** After the first attempt that shows nothing new comes a new approach, and after the second a person. */
const BARREN_LIMIT = 2

/** Counts the attempts on a gap, and notices when they stop showing anything new. */
export class Attempts {
  private gap = ''
  private count = 0
  private barren = 0
  private faults = 0
  /** Each state that the project has been in. Coming back to one is no progress. */
  private readonly seen = new Set<string>()

  constructor(private readonly session: Session) {}

  /** Repeating a run or a record shows nothing new, so evidence counts by what it says. */
  private stateOf({ project, gate }: Standing, documents: string): string {
    const statuses = project.requirements.map(({ id, status }) => id + status)
    const runs = new Set(
      project.runs.map(({ procedure, candidate, verdict, simulated }) =>
        [procedure, candidate, verdict, simulated].join(),
      ),
    )
    const recorded = new Set(project.runs.flatMap(({ evidence }) => evidence))
    const findings = [...project.evidence.filter(({ id }) => !recorded.has(id)), ...project.decisions]
    const texts = new Set(
      findings.map(({ text }) =>
        text.replace(/^.*\n|^\W*Date\b.*$/gm, (line) => (/^#|^\W*Date/.test(line) ? '' : line)),
      ),
    )
    const gates = failing(this.session.gates ?? []).map(({ name }) => name)
    return JSON.stringify([
      gate.candidate,
      documents,
      statuses,
      [...runs].sort(),
      [...texts],
      gates,
      project.lastAppliedInput?.value,
    ])
  }

  private documents = ''

  async begin(gap: string, standing: Standing): Promise<void> {
    if (gap !== this.gap) Object.assign(this, { gap, count: 0, barren: 0 })
    this.seen.add(this.stateOf(standing, this.documents))
    await setCheckpoint(this.session.root, { attempts: `${++this.count} on "${gap}"` })
  }

  /** Judges an attempt that is over. It tells the next one to change course, or ends the loop. */
  async judge(
    work: Work,
    standing: Standing,
    approach: string | null,
    fault: string | null,
  ): Promise<LoopEnding | null> {
    const { iteration } = work
    // The candidate leaves Markdown out, but writing a document is work too.
    if (work.changes.some(({ path }) => !isRecordPath(path) && /\.md$|^outputs\//i.test(path)))
      this.documents = work.tree
    const isNew = !this.seen.has(this.stateOf(standing, this.documents))
    this.barren = isNew ? 0 : this.barren + 1
    this.faults = fault && !isNew ? this.faults + 1 : 0
    if (this.faults >= BARREN_LIMIT)
      throw new BenchError('internal', `The agent failed twice: ${fault}`, 'Try it by hand.')
    if (isNew || fault) return null

    const tried = (approach ?? (iteration.summary.split('\n').at(-1) || 'No change')).slice(0, 200)
    await addRuledOut(
      this.session.root,
      `${this.gap}: ${tried}`,
      `Iteration ${iteration.number} showed nothing new`,
      'There is new evidence or steering',
    )
    const denied = iteration.denials.length ? ` It was denied: ${iteration.denials.join('; ')}.` : ''
    const sentBack = iteration.reasons.join(' ')
    iteration.reasons.push('This attempt changed nothing and found no new evidence. Take a different approach.')
    if (this.barren < BARREN_LIMIT) return null
    const request = {
      known: `The gap is "${this.gap}". The agent's last words were: "${iteration.summary.slice(-500) || 'none'}"`,
      blocker:
        `${BARREN_LIMIT} attempts in a row changed nothing and found no new evidence. ${sentBack}${denied}`.trim(),
      action: `Read the transcript of iteration ${iteration.number}, and say how to go about "${this.gap}", or do that part yourself.`,
      result: 'Steering in the Loop view, or an H record.',
      next: 'Start the loop again. It applies your input first.',
    }
    return { outcome: 'stalled', reason: `No progress on "${this.gap}". ${request.action}`, request }
  }
}
