import { z } from 'zod'
import type { McpServer } from './agent'
import { type AgentAdapter, SERVER_NAME, TOOL_MS } from './adapter'
import { windowsSandboxSettings } from './codex-windows'
import { describeCall, endOfStatus, type Fault, NO_TOKENS, type TurnProgress } from './progress'

const MINUTE_MS = 60_000
// A failed turn has only a message. These match how the CLI's own messages start, which no model or tool can forge.
const STATUS = /^(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b/
const LIMITED = /^(You.ve hit your usage limit|Selected model is at capacity|(stream disconnected[^:]*: )?rate limit)/i
const LOGIN =
  /^(Quota exceeded|Missing environment variable|Your access token|Your workspace is out of credits|You hit your spend cap|To use Codex)/

const count = z.number().nonnegative().catch(0)
const item = z.object({
  type: z.string(),
  status: z.string().nullish(),
  text: z.string().catch(''),
  message: z.string().catch(''),
  command: z.string().catch(''),
  query: z.string().catch(''),
  aggregated_output: z.string().catch(''),
  changes: z.array(z.object({ path: z.string() })).catch([]),
  tool: z.string().catch(''),
  arguments: z.record(z.string(), z.unknown()).catch({}),
  result: z.object({ content: z.array(z.object({ text: z.string().catch('') })) }).catch({ content: [] }),
  error: z.object({ message: z.string() }).nullish(),
})

const events = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['thread.started', 'turn.started', 'item.updated']) }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item }),
  z.object({ type: z.literal('error'), message: z.string(), severity: z.undefined().optional() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }).nullish(),
  }),
])

function endOf(message: string): Fault['end'] {
  if (LOGIN.test(message)) return 'login'
  return LIMITED.test(message) ? 'rate-limited' : endOfStatus(Number(STATUS.exec(message)?.[1]))
}

/** It gives local time to the minute, with no date if that is today: "try again at Mar 17th, 2030 5:46 PM". */
function retryAtMs(message: string): number | null {
  const [, day, time] = /try again at (\w+ \d+\w\w, \d{4} )?(\d+:\d\d [AP]M)/i.exec(message) ?? []
  const date = day?.replace(/\w\w,/, ',') ?? new Date().toDateString()
  return time ? Date.parse(`${date} ${time}`) + MINUTE_MS || null : null
}

function readItem(done: boolean, each: z.infer<typeof item>, progress: TurnProgress): void {
  if (each.type === 'error') return progress.say('error', each.message)
  progress.working()
  const call = each.tool ? describeCall(each.tool, each.arguments) : each.command
  if (!done) return progress.say('tool', call)
  if (each.status === 'declined') return progress.deny(call || each.type)
  if (each.type === 'agent_message') progress.say('text', each.text)
  if (each.type === 'web_search') progress.say('tool', `search ${each.query}`)
  for (const { path } of each.changes) progress.say('tool', `edit ${path}`)
  progress.say('output', each.aggregated_output + each.result.content.map(({ text }) => text).join('\n'))
  progress.say('error', each.error?.message ?? '')
}

/** The server's variables are only named here, since every user can read a command line. */
function serverSettings({ command, args, env }: McpServer): string[] {
  const settings = {
    command,
    args,
    env_vars: Object.keys(env),
    enabled: true,
    required: true,
    startup_timeout_sec: 60,
    tool_timeout_sec: TOOL_MS / 1000,
    // Otherwise each call is cancelled, and the turn still ends well.
    default_tools_approval_mode: 'approve',
  }
  // For these values, JSON is TOML too.
  return Object.entries(settings).map(([key, value]) => `mcp_servers.${SERVER_NAME}.${key}=${JSON.stringify(value)}`)
}

export const codex: AgentAdapter = {
  label: 'Codex',
  npm: '@openai/codex',
  login: 'Run "codex login", set the key that its config.toml names, or raise the credit or spend cap.',

  // Codex reads files of settings only from CODEX_HOME, which is the user's and holds a login that it renews there.
  async start(launch) {
    const { spec, turn, confined } = launch
    const settings = [
      'approval_policy="never"',
      ...(process.platform === 'win32' ? await windowsSandboxSettings(launch) : []),
      ...(turn.mcp ? serverSettings(turn.mcp) : []),
    ]
    return {
      args: [
        ...['exec', '--json', '--ephemeral', '--skip-git-repo-check'],
        ...['--sandbox', confined ? 'danger-full-access' : 'workspace-write'],
        ...settings.flatMap((setting) => ['--config', setting]),
        ...(spec.model ? [`--model=${spec.model}`] : []),
        '-',
      ],
      env: turn.mcp?.env,
    }
  },

  read(json, progress) {
    const { data: event } = events.safeParse(json)
    if (!event) return false
    if ('item' in event) readItem(event.type === 'item.completed', event.item, progress)
    else if (event.type === 'error') progress.say('error', event.message)
    else if (event.type === 'turn.failed') {
      const { message } = event.error
      progress.spendTokens(NO_TOKENS)
      progress.retryAtMs = retryAtMs(message)
      progress.conclude({ end: endOf(message), message })
    } else if (event.type === 'turn.completed') {
      const { input_tokens: input = 0, cached_input_tokens: cached = 0, output_tokens: output = 0 } = event.usage ?? {}
      progress.working()
      progress.spendTokens({ input, cached, output })
      progress.conclude(null)
    }
    return true
  },
}
