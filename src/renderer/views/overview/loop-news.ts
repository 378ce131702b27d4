import type { WorkspaceState } from '../../../shared/api'
import { type LoopRun, type Outcome, startOf } from '../../../shared/model/loop'

export interface LoopNews {
  /** It stands above the run's own reason. */
  title: string
  /** What to do, while the project is still in development. */
  next?: { title: string; detail: string }
}

const AGAIN = 'The loop goes on from where it ended.'
const NEEDS_YOU = { title: 'The loop needs you', detail: 'Do what it asks, then start it again.' }

const ENDINGS: Partial<Record<Outcome | 'interrupted', LoopNews>> = {
  interrupted: {
    title: 'The loop was interrupted.',
    next: { title: 'Resume the loop', detail: 'It goes on with its settings, and with what it had spent.' },
  },
  failed: {
    title: 'The loop failed.',
    next: { title: 'Remove the cause, then start the loop again', detail: AGAIN },
  },
  blocked: { title: 'The loop is blocked.', next: NEEDS_YOU },
  stalled: { title: 'The loop has stalled.', next: NEEDS_YOU },
  limit: { title: 'The loop has reached a limit.', next: { title: 'Start the loop again', detail: AGAIN } },
}

const VARIANTS: LoopNews = {
  title: 'The loop has ended.',
  next: { title: 'Compare the variants', detail: 'None is merged until you choose one.' },
}

/** An approval, a run on the bench or a sign-off since then shows that the operator has moved on. */
function isOutdated(run: LoopRun, { project, gate }: WorkspaceState): boolean {
  const endedMs = Date.parse(run.endedAt ?? run.iterations.at(-1)?.startedAt ?? startOf(run))
  const acts = [gate.grant?.at, project.runs[0]?.startedAt, project.signOff.signed?.at]
  return acts.some((at) => at !== undefined && Date.parse(at) > endedMs)
}

/** What Overview has to say of a loop that is not at work. */
export function loopNews(state: WorkspaceState): LoopNews | null {
  const { run } = state.loop
  if (run?.status === 'waiting') return { title: 'The loop waits for you.' }
  const ending = run?.status === 'interrupted' ? run.status : run?.outcome
  if (!run || !ending || isOutdated(run, state)) return null
  return ending === 'limit' && run.variants?.length ? VARIANTS : (ENDINGS[ending] ?? null)
}
