import type { LoopView, Outcome } from './model/loop'

export const OUTCOME_NAMES: Record<Outcome, string> = {
  validated: 'Validated',
  completed: 'Completed',
  awaiting_review: 'Waiting for you',
  blocked: 'Blocked',
  stalled: 'Stalled',
  limit: 'Limit reached',
  stopped: 'Stopped',
  failed: 'Failed',
  exited: 'Ended',
}

export interface Need {
  title: string
  body: string
}

/** What a person has to look at, each under a key that stays the same for as long as it lasts. */
export function needsOf({ run, request }: LoopView): Map<string, Need> {
  const needs = new Map<string, Need>()
  if (request) {
    const title = request.kind === 'approval' ? 'An agent asks for approval' : 'An agent needs you'
    needs.set(request.at, { title, body: request.text })
  }
  const outcome = run?.status === 'waiting' ? 'awaiting_review' : run?.outcome
  if (run && outcome && outcome !== 'stopped' && outcome !== 'exited') {
    needs.set(run.id + run.iterations.length + run.reason, {
      title: `Loop: ${OUTCOME_NAMES[outcome]}`,
      body: run.reason,
    })
  }
  if (run?.status === 'prompting' && run.iterations.length) {
    needs.set(run.id + run.iterations.length, { title: 'Loop: At the prompt', body: 'It waits for your next command.' })
  }
  return needs
}

/** Gives a function to show each state of the loop to. It tells of what is new since the state before. */
export function watchNeeds(tell: (need: Need) => void): (loop: LoopView | undefined) => void {
  let known: Map<string, Need> | undefined
  return (loop) => {
    const before = known
    known = loop && needsOf(loop)
    for (const [key, need] of known ?? []) if (before && !before.has(key)) tell(need)
  }
}
