import { type Entry, failedItems, type Milestone, type Role, ROLE_NAMES, ROLES } from '../../shared/model/milestone'

/** A person is asked after the second rejection in a role's turn, and after the second time that the work fails. */
const PATIENCE = 2

export interface Progress {
  state: Exclude<Milestone['state'], 'draft'>
  /** Whose turn it is, or was when the milestone closed. */
  role: Role
  rejections: number
  /** How often a Reviewer or the Evaluator has sent the work back since a person last answered. */
  returns: number
}

export const comesBefore = (a: Role, b: Role): boolean => ROLES.indexOf(a) < ROLES.indexOf(b)

function next(roles: Role[], progress: Progress, entry: Entry): Progress {
  const turnOf = (role: Role, returns: number): Progress => ({ state: 'open', role, rejections: 0, returns })
  const onward = (returns: number): Progress => {
    const role = roles.find((each) => comesBefore(entry.role, each))
    return role ? turnOf(role, returns) : { ...turnOf(entry.role, returns), state: 'complete' }
  }
  if (entry.kind === 'answer') {
    if (entry.decision === 'abandon') return { ...progress, state: 'abandoned' }
    return entry.decision === 'accept' ? onward(0) : turnOf(entry.role, 0)
  }
  if (entry.status === 0) {
    const rejections = progress.rejections + 1
    return { ...progress, role: entry.role, rejections, state: rejections < PATIENCE ? 'open' : 'escalated' }
  }
  if (failedItems(entry).length === 0) return onward(progress.returns)
  const returns = progress.returns + 1
  return { ...turnOf('implementer', returns), state: returns < PATIENCE ? 'open' : 'escalated' }
}

export function progressOf(roles: Role[], history: Entry[]): Progress {
  const start: Progress = { state: 'open', role: roles[0] ?? 'architect', rejections: 0, returns: 0 }
  return history.reduce((progress, entry) => next(roles, progress, entry), start)
}

export function summaryOf({ state, role, rejections }: Progress, history: Entry[]): string {
  const [name, last] = [ROLE_NAMES[role], history.at(-1)]
  const failed = last?.kind === 'gate' && last.status === 1 ? failedItems(last).join(', ') : ''
  const finder = last ? ROLE_NAMES[last.role] : ''
  if (state === 'complete')
    return 'The Test Evaluator passed every item, and Benchgate found the evidence that it cites.'
  if (state === 'abandoned') return `${last?.by} abandoned it.`
  if (state === 'escalated')
    return failed
      ? `The work has failed its check twice. The ${finder} found that this fails: ${failed}.`
      : `The ${name}'s report was rejected twice.`
  if (failed) return `The ${finder} found that this fails: ${failed}. It is the ${name}'s turn again.`
  return rejections ? `The ${name}'s report was rejected, and goes back with the reasons.` : `It is the ${name}'s turn.`
}

export function rolesOf(roles: Role[], { state, role: current }: Progress, history: Entry[]): Milestone['roles'] {
  return roles.map((role) => {
    if (role === current && state !== 'complete') return { role, state: state === 'abandoned' ? 'waiting' : 'current' }
    const last = history.findLast((entry) => entry.role === role)
    if (!last || comesBefore(current, role)) return { role, state: 'waiting' }
    return { role, state: last.kind === 'answer' ? 'overruled' : 'accepted' }
  })
}
