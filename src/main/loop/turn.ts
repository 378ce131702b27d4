import { BenchError } from '../../shared/errors'
import type { Iteration } from '../../shared/model/loop'
import type { HumanRequest } from '../workspace/edit'
import { runTurn } from './agents'
import type { TurnResult } from './agents/agent'
import { addCost, atLimit, requireMoney } from './budget'
import type { LoopEnding } from './ending'
import { runGates } from './gates'
import { type Facts, type Findings, Guard } from './guard'
import type { Seat, Standing } from './host'
import { takeClaim } from './notes'
import type { Session } from './session'
import { pendingInputs } from './gap'

const FIRST_WAIT_MS = 30_000
const LONGEST_WAIT_MS = 15 * 60_000
const SHORTEST_WAIT_MS = 1000
const SUMMARY_CHARS = 2000

export interface Assignment {
  /** A word such as `implement`. The agent gets it as BENCHGATE_ROLE. */
  role: string
  /** What the console shows meanwhile. */
  activity: string
  prompt: string
  /** By default the workspace. */
  cwd?: string
  env?: Record<string, string>
}

export interface Said extends Omit<Findings, 'inputs'> {
  /** Its last message. */
  text: string
  /** Why it did not finish, if it did not. */
  fault: string | null
  /** What it asked of a person. */
  request: HumanRequest | null
  /** The task that it said it took up. */
  task: string | null
}

export function factsOf({ project, gate }: Standing, hardware: boolean): Facts {
  return { hardware, approved: gate.grant?.status === 'live', signedOff: project.signOff.signed !== null }
}

/** One process of the agent, with Benchgate's tools open to it for just that long. */
async function attempt(
  session: Session,
  iteration: Iteration,
  assignment: Assignment,
  seat: Omit<Seat, 'signal' | 'runGates'>,
): Promise<TurnResult> {
  const { host, workshop, config, run, signal } = session
  const over = new AbortController()
  const { cwd } = seat
  const admission = await host.admit(
    {
      ...seat,
      signal: over.signal,
      runGates: (names) => runGates(workshop, config, { cwd, names, signal: over.signal }),
    },
    workshop.scratch,
  )
  const dismiss = (): Promise<void> => (
    over.abort(new BenchError('stopped', 'The turn is over.', '')),
    admission.dismiss()
  )
  // On Stop, the way to the devices closes before the agent's processes are ended.
  const onStop = (): void => void dismiss().catch(() => {})
  signal.addEventListener('abort', onStop)
  try {
    const result = await runTurn(session.agent, workshop, {
      ...{ prompt: assignment.prompt, cwd, mcp: admission.mcp, idleMs: config.idleMs, signal },
      env: { BENCHGATE_ROLE: assignment.role, BENCHGATE_ITERATION: String(iteration.number), ...assignment.env },
      budgetUsd: run.budget.maxCost - run.budget.cost.usd,
      say: (line) => session.say(iteration, line),
    })
    iteration.cost = addCost(iteration.cost, result.cost)
    run.budget.cost = addCost(run.budget.cost, result.cost)
    iteration.denials = [...new Set([...iteration.denials, ...result.denials])]
    return result
  } finally {
    signal.removeEventListener('abort', onStop)
    await dismiss()
  }
}

/**
 * Gives a fresh agent one assignment, under a guard. A rate limit is waited out, and spends no run. It throws when the
 * loop has to end: on Stop, at a limit, and when the agent is not logged in.
 */
export async function takeTurn(session: Session, iteration: Iteration, assignment: Assignment): Promise<Said> {
  const { host, store, run } = session
  const { cwd = session.root } = assignment
  const said: Said = { text: '', fault: null, request: null, task: null, claimed: false, blockedFrom: null, undone: [] }
  const seat = {
    cwd,
    claim: () => void (said.claimed = true),
    ask: (request: HumanRequest) => void (said.request = request),
    takeTask: (task: string) => void (said.task = task),
  }
  await takeClaim(cwd)
  for (let limited = 0; ; limited++) {
    await session.breathe()
    requireMoney(run.budget)
    session.note(iteration, assignment.activity)
    if (!limited) session.say(iteration, { kind: 'prompt', text: assignment.prompt })
    const steered = pendingInputs(host.peek().project).some(({ id }) => !store.state.unwitnessed.includes(id))
    const guard = await Guard.take(store.folder, cwd, steered)
    let result: TurnResult
    try {
      result = await attempt(session, iteration, assignment, seat)
    } finally {
      const { undone, claimed, blockedFrom, inputs } = await guard.enforce(factsOf(host.peek(), run.hardware))
      store.state.unwitnessed.push(...inputs)
      said.undone.push(...undone)
      iteration.reasons.push(...undone)
      said.claimed = (await takeClaim(cwd)) || claimed || said.claimed
      said.blockedFrom ??= blockedFrom
      if (blockedFrom && cwd === session.root) store.state.resumePhase = blockedFrom
      await session.save()
    }
    session.signal.throwIfAborted()
    if (result.end === 'login') {
      throw new BenchError(
        'input',
        result.detail,
        `Log in to ${session.agent.label} by hand, then start the loop again.`,
      )
    }
    if (result.end !== 'rate-limited') {
      if (result.text) iteration.summary = result.text.trim().slice(-SUMMARY_CHARS)
      const fault = result.end === 'done' ? null : result.detail
      if (result.end === 'budget') run.budget.cost.usd = Math.max(run.budget.cost.usd, run.budget.maxCost)
      return { ...said, text: result.text, fault }
    }
    const backoffMs = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** limited)
    const waitMs =
      result.retryAtMs === null ? backoffMs : Math.max(SHORTEST_WAIT_MS * 2 ** limited, result.retryAtMs - Date.now())
    const until = new Date(Date.now() + waitMs).toLocaleString()
    if (result.retryAtMs !== null && run.budget.elapsedMs + waitMs > run.budget.maxTimeMs) {
      throw atLimit(`The agent is rate-limited until ${until}, which is past the time limit.`, 'max_time')
    }
    session.note(iteration, `Rate-limited until ${until}`)
    await session.waitOut(waitMs, `The agent is rate-limited. The loop goes on at ${until}.`)
  }
}

/** The ending that an agent asked for, with the tool or by writing BLOCKED and a request into STATE.md. */
export function blockedBy({ request }: Said, { project }: Standing): LoopEnding | null {
  if (request) return { outcome: 'blocked', reason: `${request.blocker} ${request.action}`, request }
  if (project.phase?.value !== 'BLOCKED') return null
  return { outcome: 'blocked', reason: project.humanRequest?.value ?? 'STATE.md says BLOCKED.' }
}
