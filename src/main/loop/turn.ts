import { BenchError } from '../../shared/errors'
import type { Iteration } from '../../shared/model/loop'
import type { HumanRequest } from '../workspace/edit'
import { withoutCommits } from './agent-commits'
import { runTurn } from './agents'
import type { TurnResult } from './agents/agent'
import { addCost, atLimit, requireMoney } from './budget'
import type { LoopEnding } from './ending'
import { runCodeChecks } from './code-checks'
import { enforceProtection, type Facts, type Findings, protectFiles } from './protected-files'
import type { TurnContext, ProjectSnapshot } from './host'
import { takeClaim } from './notes'
import type { ActiveLoop } from './active-loop'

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

export interface TurnOutcome extends Omit<Findings, 'inputs'> {
  /** Its last message. */
  text: string
  /** Why it did not finish, if it did not. */
  fault: string | null
  /** What it asked of a person. */
  request: HumanRequest | null
  asksApproval: boolean
  /** The task that it said it took up. */
  task: string | null
}

export function factsOf({ project, gate }: ProjectSnapshot, hardware: boolean): Facts {
  return { hardware, approved: gate.grant?.status === 'live', signedOff: project.signOff.signed !== null }
}

/** Runs one agent process. Benchgate's tools are available to it only while it runs. */
async function attempt(
  loop: ActiveLoop,
  iteration: Iteration,
  assignment: Assignment,
  turn: Omit<TurnContext, 'signal' | 'runCodeChecks'>,
): Promise<TurnResult> {
  const { host, sandbox, config, run, signal } = loop
  const over = new AbortController()
  const { cwd } = turn
  const toolServer = await host.serveTools(
    {
      ...turn,
      signal: over.signal,
      runCodeChecks: (names) => runCodeChecks(sandbox, config, { cwd, names, signal: over.signal, store: loop.store }),
    },
    sandbox.scratch,
  )
  const close = (): Promise<void> => {
    over.abort(new BenchError('stopped', 'The turn is over.', ''))
    return toolServer.close()
  }
  // On Stop, access to the devices is closed before the agent's processes are ended. `finally` reports any failure.
  const onStop = (): void => void close().catch(() => {})
  signal.addEventListener('abort', onStop)
  try {
    const result = await runTurn(loop.agent, sandbox, {
      prompt: assignment.prompt,
      cwd,
      mcp: toolServer.mcp,
      idleMs: config.idleMs,
      toolsQuietMs: toolServer.quietMs,
      signal,
      env: { BENCHGATE_ROLE: assignment.role, BENCHGATE_ITERATION: String(iteration.number), ...assignment.env },
      budgetUsd: run.budget.maxCost - run.budget.cost.usd,
      say: (line) => loop.say(iteration, line),
    })
    iteration.cost = addCost(iteration.cost, result.cost)
    run.budget.cost = addCost(run.budget.cost, result.cost)
    iteration.denials = [...new Set([...iteration.denials, ...result.denials])]
    return result
  } finally {
    signal.removeEventListener('abort', onStop)
    await close()
  }
}

/**
 * Gives a fresh agent one assignment, and restores the protected files afterwards. It waits out a rate limit, which
 * uses no run. It throws when the loop has to end: on Stop, at a limit, and when the agent is not logged in.
 */
export async function takeTurn(loop: ActiveLoop, iteration: Iteration, assignment: Assignment): Promise<TurnOutcome> {
  const { host, store, run } = loop
  const { cwd = loop.root } = assignment
  const said: TurnOutcome = {
    text: '',
    fault: null,
    request: null,
    asksApproval: false,
    task: null,
    claimed: false,
    blockedFrom: null,
    undone: [],
  }
  const turn = {
    cwd,
    role: assignment.role,
    claim: () => {
      said.claimed = true
    },
    askApproval: () => {
      said.asksApproval = true
    },
    ask: (request: HumanRequest) => {
      said.request = request
    },
    takeTask: (task: string) => {
      said.task = task
    },
  }
  await takeClaim(cwd)
  for (let limited = 0; ; limited++) {
    await loop.waitIfPaused()
    requireMoney(run.budget)
    loop.note(iteration, assignment.activity)
    if (!limited) loop.say(iteration, { kind: 'prompt', text: assignment.prompt })
    const steered = host.peek().project.pendingInputs.some(({ id }) => !store.state.unwitnessed.includes(id))
    const handle = await protectFiles(store.folder, cwd, steered)
    let result: TurnResult
    try {
      result = await withoutCommits(loop, iteration, cwd, () => attempt(loop, iteration, assignment, turn))
    } finally {
      const facts = factsOf(host.peek(), run.hardware)
      const { undone, claimed, blockedFrom, inputs } = await enforceProtection(store.folder, cwd, handle, facts)
      store.state.unwitnessed.push(...inputs)
      said.undone.push(...undone)
      iteration.reasons.push(...undone)
      said.claimed = (await takeClaim(cwd)) || claimed || said.claimed
      said.blockedFrom ??= blockedFrom
      if (blockedFrom && cwd === loop.root) store.state.resumePhase = blockedFrom
      await loop.save()
    }
    loop.signal.throwIfAborted()
    if (result.end === 'login') {
      throw new BenchError('input', result.detail, `Log in to ${loop.agent.label} by hand, then start the loop again.`)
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
    loop.note(iteration, `Rate-limited until ${until}`)
    await loop.waitForRateLimit(waitMs, `The agent is rate-limited. The loop goes on at ${until}.`)
  }
}

/** The ending that an agent asked for, with the tool or by writing BLOCKED and a request into STATE.md. */
export function blockedBy({ request }: TurnOutcome, { project }: ProjectSnapshot): LoopEnding | null {
  if (request) return { outcome: 'blocked', reason: `${request.blocker} ${request.action}`, request }
  if (project.phase?.value !== 'BLOCKED') return null
  return { outcome: 'blocked', reason: project.humanRequest?.value ?? 'STATE.md says BLOCKED.' }
}
