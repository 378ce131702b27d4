import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { toFailure } from '../../../shared/errors'
import { readText } from '../../system/files'
import type { Job, Sandbox } from '../sandbox'
import type { Turn, TurnResult } from './agent'
import { type Launch, mcpConfigOf } from './adapter'
import { type Agent, CHECK_COMMAND, ADAPTERS } from './find'
import { clip, TurnProgress } from './progress'

/** How long a CLI may take to exit after its final event. */
const LINGER_MS = 5000
const MAX_LINE_CHARS = 2 ** 23
const TAIL_CHARS = 2000

type Ending = Pick<TurnResult, 'end' | 'detail'>

/** Passes on whole lines. A line that is longer than the limit is passed on in pieces. */
function splitter(take: (line: string) => void): (text: string) => void {
  let pending = ''
  return (text) => {
    const [first = '', ...rest] = text.split('\n')
    const lines = [pending + first, ...rest]
    pending = lines.pop() ?? ''
    if (pending.length > MAX_LINE_CHARS) {
      lines.push(pending)
      pending = ''
    }
    for (const line of lines) take(line)
  }
}

function eventOf(line: string): unknown {
  try {
    return line.trimStart().startsWith('{') ? JSON.parse(line) : null
  } catch {
    return null
  }
}

async function commandOf({ adapter, program }: Agent, launch: Launch): Promise<[string | string[], Job['env']]> {
  if (adapter) {
    const { args, env } = await adapter.start(launch)
    return [[program, args].flat(), env]
  }
  const { turn, save } = launch
  return [program, { ...turn.mcp?.env, BENCHGATE_MCP_CONFIG: await save('mcp.json', mcpConfigOf(turn)) }]
}

function endingOf({ adapter }: Agent, progress: TurnProgress, code: number | null, tail: string): Ending {
  const name = adapter?.label ?? 'The agent command'
  const byExit = (code && (progress.fault?.end ?? 'failed') === 'failed' && adapter?.endOfExit?.(code)) || 'failed'
  const fault = byExit === 'failed' ? progress.fault : { end: byExit, message: progress.fault?.message ?? tail }
  if (fault) {
    const message = clip(fault.message.trim(), TAIL_CHARS)
    const details = {
      login: `${name} is not logged in, or has no credit. ${adapter?.login ?? 'Check its login.'}`,
      'rate-limited': `${name} has met a rate limit.`,
      budget: `${name} has spent what was left of the budget.`,
      failed: `${name} failed.`,
    }
    return { end: fault.end, detail: `${details[fault.end]}${message && ` It said: ${message}`}` }
  }
  if (adapter ? progress.concluded : code === 0) return { end: 'done', detail: '' }
  const said = tail.trim() && ` It said: ${tail.trim()}`
  if (code === 126 || code === 127) {
    const why = code === 127 ? 'a program was not found' : 'a program may not be run'
    const next = adapter ? `Install it again with "npm install -g ${adapter.npm}".` : CHECK_COMMAND
    return { end: 'failed', detail: `${name} could not start: ${why} (exit code ${code}). ${next}${said}` }
  }
  const how = code === null ? 'was ended by a signal' : `exited with code ${code}${code ? '' : ' and no result'}`
  return { end: 'failed', detail: `${name} ${how}.${said}` }
}

async function follow(agent: Agent, sandbox: Sandbox, launch: Launch, progress: TurnProgress): Promise<Ending> {
  const { turn } = launch
  const [command, env] = await commandOf(agent, launch)
  const dialects = agent.adapter ? [agent.adapter] : Object.values(ADAPTERS)
  const cut = new AbortController()
  const idle: NodeJS.Timeout = setTimeout(
    () => ((turn.toolsQuietMs?.() ?? Infinity) < turn.idleMs ? idle.refresh() : cut.abort('idle')),
    turn.idleMs,
  )
  let linger: NodeJS.Timeout | undefined
  const tails = { stdout: '', stderr: '' }
  const plain = (stream: keyof typeof tails, line: string): void => {
    if (line.trim()) tails[stream] = `${tails[stream]}${line}\n`.slice(-TAIL_CHARS)
    progress.say('output', line)
  }
  const stdout = splitter((line) => {
    const event = eventOf(line)
    const known = event && (dialects.some((adapter) => adapter.read(event, progress)) || agent.adapter)
    if (!known) plain('stdout', line)
    // A command may have more to do after the CLI that it wraps.
    if (agent.adapter && progress.concluded) linger ??= setTimeout(() => cut.abort('done'), LINGER_MS)
    else linger = void clearTimeout(linger)
  })
  const stderr = splitter((line) => {
    plain('stderr', line)
    progress.fault ??= agent.adapter?.faultIn?.(line) ?? null
  })
  const alive = (take: (text: string) => void) => (text: string) => {
    idle.refresh()
    take(text)
  }

  let refusal = ''
  try {
    const { code } = await sandbox.run(command, {
      cwd: turn.cwd,
      env: { ...turn.env, ...env },
      input: turn.prompt,
      signal: AbortSignal.any([turn.signal, cut.signal]),
      stdout: alive(stdout),
      stderr: alive(stderr),
      refused: (text) => progress.say('error', (refusal = text)),
    })
    stdout('\n')
    stderr('\n')
    progress.flush()
    if (!agent.adapter) progress.text ||= tails.stdout.trim()
    if (turn.signal.aborted) return { end: 'stopped', detail: 'It was stopped.' }
    if (
      cut.signal.reason === 'idle' &&
      !(agent.adapter && progress.concluded) &&
      progress.fault?.end !== 'rate-limited'
    ) {
      return { end: 'idle', detail: `The agent printed nothing for ${turn.idleMs / 1000} s, and was ended.` }
    }
    const { end, detail } = endingOf(agent, progress, code, tails.stderr || tails.stdout)
    // What was refused may have been its model, and a CLI takes the proxy's 403 for a failed login.
    return { end, detail: refusal && (end === 'failed' || end === 'login') ? `${refusal} ${detail}` : detail }
  } finally {
    clearTimeout(idle)
    clearTimeout(linger)
  }
}

async function inNewFolder(agent: Agent, sandbox: Sandbox, turn: Turn, progress: TurnProgress): Promise<Ending> {
  // Agents can write the scratch folder too, so each turn has a new one, and no file in it is opened unless it is new.
  const folder = await mkdtemp(path.join(sandbox.scratch, 'turn-'))
  const { confined, proxied, env } = sandbox
  const save = async (name: string, content: unknown): Promise<string> => {
    await writeFile(path.join(folder, name), JSON.stringify(content), { flag: 'wx', mode: 0o600 })
    return path.join(folder, name)
  }
  const read = async (file: string): Promise<string | null> => {
    if (!confined) return readText(file)
    const { code, stdout } = await sandbox.run(['/bin/sh', '-c', 'test -f "$0" && cat "$0"', file], { offline: true })
    return code === 0 ? stdout : null
  }
  try {
    return await follow(
      agent,
      sandbox,
      { spec: agent.spec, turn, confined, proxied, env, folder, read, save },
      progress,
    )
  } finally {
    // A failure must not replace the turn's result. The sandbox removes the parent folder when it closes.
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})
  }
}

/** Settles when the agent and its child processes have exited. A failure of the agent is a result, not an error. */
export async function runTurn(agent: Agent, sandbox: Sandbox, turn: Turn): Promise<TurnResult> {
  const progress = new TurnProgress(agent.spec.prices, (line) => turn.say(line))
  const ending = await inNewFolder(agent, sandbox, turn, progress).catch((error: unknown): Ending => ({
    end: 'failed',
    detail: `The agent could not start: ${toFailure(error).message}`,
  }))
  const { text, cost, retryAtMs, denials } = progress
  return { ...ending, text, cost, retryAtMs: ending.end === 'rate-limited' ? retryAtMs : null, denials: [...denials] }
}
