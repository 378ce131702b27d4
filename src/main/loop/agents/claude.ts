import { z } from 'zod'
import { PROXY_VARIABLES } from '../network/proxy'
import { type AgentAdapter, mcpConfigOf, SERVER_NAME, TOOL_MS } from './adapter'
import { describeCall, endOfStatus, type Fault, type TurnProgress } from './progress'

const TOOLS = ['Bash', 'PowerShell', 'Read', 'Glob', 'Grep', 'WebFetch', 'WebSearch', `mcp__${SERVER_NAME}`]
/** Claude Code has no sandbox on Windows. Elsewhere, if the sandbox cannot start, it warns and runs without one. */
const OWN_SANDBOX = process.platform === 'win32' ? {} : { sandbox: { enabled: true, allowUnsandboxedCommands: false } }
/**
 * Claude Code retries a refused key ten times, over minutes. A login that only needs renewing works within this many.
 */
const LOGIN_ATTEMPTS = 3
const ENDS: Record<string, Fault['end']> = {
  authentication_failed: 'login',
  billing_error: 'login',
  rate_limit: 'rate-limited',
  error_max_budget_usd: 'budget',
}

const input = z.record(z.string(), z.unknown()).nullish()
const amount = z.number().nonnegative()
const text = z.string().nullish()
const output = z
  .union([z.string(), z.array(z.object({ text }))])
  .nullish()
  .catch(null)

const result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  session_id: z.string().optional(),
  is_error: z.boolean().optional(),
  result: text,
  errors: z.array(z.string()).catch([]),
  api_error_status: z.number().nullish(),
  total_cost_usd: amount.nullish(),
  usage: z.record(z.string(), amount.catch(0)).catch({}),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: input })).catch([]),
})

const system = z.object({
  type: z.literal('system'),
  subtype: z.string(),
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).catch([]),
  attempt: amount.catch(0),
  retry_delay_ms: amount.catch(0),
  error_status: z.number().nullish(),
})

const events = z.discriminatedUnion('type', [
  result,
  system,
  z.object({
    type: z.literal('assistant'),
    /** Set when the message is the CLI's own report of a failure, and not the model's text. */
    error: text,
    message: z.object({ content: z.array(z.object({ text, name: text, input })) }),
  }),
  z.object({
    type: z.literal('user'),
    message: z.object({ content: z.array(z.object({ content: output })).catch([]) }),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: amount.nullish() }),
  }),
])

function readSystem(event: z.infer<typeof system>, progress: TurnProgress): void {
  if (event.mcp_servers.some(({ name, status }) => name === SERVER_NAME && status === 'failed')) {
    progress.say('error', "Benchgate's MCP server did not start, so the agent has none of its tools.")
  }
  if (event.subtype !== 'api_retry') return
  const message = event.error_status ? `The API answered ${event.error_status}.` : 'The API cannot be reached.'
  progress.say('error', `${message} Claude Code tries again in ${Math.ceil(event.retry_delay_ms / 1000)} s.`)
  progress.fault = { end: endOfStatus(event.error_status), message }
  if (progress.fault.end === 'login' && event.attempt >= LOGIN_ATTEMPTS) progress.conclude(progress.fault)
}

function readResult(event: z.infer<typeof result>, progress: TurnProgress): void {
  const { is_error: failed = event.subtype !== 'success', total_cost_usd: usd, usage } = event
  const earlier = progress.fault
  if (!failed && event.result && !progress.text) progress.say('text', event.result)
  for (const denial of event.permission_denials) progress.deny(describeCall(denial.tool_name, denial.tool_input))

  const cached = usage.cache_read_input_tokens ?? 0
  const input = (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0) + cached
  // Tokens with no cost mean that the CLI does not know the model's price.
  if (usd || (usd === 0 && failed && input === 0)) progress.spendReported(event.session_id, usd)
  else progress.spendTokens({ input, cached, output: usage.output_tokens ?? 0 })

  // The subtype is "success" after a refusal by the API too.
  if (!failed) return progress.conclude(null)
  const ends = [ENDS[event.subtype], earlier?.end, endOfStatus(event.api_error_status)]
  const message = event.result || earlier?.message || event.errors.join(' ')
  progress.conclude({ end: ends.find((end) => end && end !== 'failed') ?? 'failed', message })
}

export const claude: AgentAdapter = {
  label: 'Claude Code',
  npm: '@anthropic-ai/claude-code',
  login: 'Run "claude" and log in, or set ANTHROPIC_API_KEY.',

  async start({ spec, turn, confined, proxied, save }) {
    // A proxy in the user's settings would outrank the environment's, and is out of reach.
    const settings = confined ? proxied && { env: PROXY_VARIABLES } : OWN_SANDBOX
    const tools = [...TOOLS, ...(confined ? ['Edit', 'Write', 'NotebookEdit'] : ['Edit(./**)'])]
    return {
      args: [
        ...['-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
        // The workspace's settings could name hooks.
        ...['--setting-sources', 'user'],
        ...(settings ? ['--settings', await save('settings.json', settings)] : []),
        // Skipping permissions altogether is refused to root.
        ...['--permission-mode', 'dontAsk', '--allowedTools', tools.join(',')],
        ...['--mcp-config', await save('mcp.json', mcpConfigOf(turn)), '--strict-mcp-config'],
        ...(turn.budgetUsd === null ? [] : ['--max-budget-usd', Math.max(turn.budgetUsd, 1e-4).toFixed(4)]),
        ...(spec.model ? [`--model=${spec.model}`] : []),
      ],
      env: { MCP_TOOL_TIMEOUT: String(TOOL_MS), DISABLE_AUTOUPDATER: '1' },
    }
  },

  read(json, progress) {
    const { data: event } = events.safeParse(json)
    if (!event) return false
    if (event.type === 'system') readSystem(event, progress)
    else if (event.type === 'result') readResult(event, progress)
    else if (event.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info
      progress.retryAtMs = status === 'rejected' && resetsAt ? resetsAt * 1000 : null
    } else if (event.type === 'user') {
      for (const { content } of event.message.content) {
        progress.say('output', Array.isArray(content) ? content.map(({ text }) => text).join('\n') : (content ?? ''))
      }
    } else if (event.error) {
      const message = event.message.content.map(({ text }) => text).join(' ')
      progress.say('error', message)
      progress.fault = { end: ENDS[event.error] ?? 'failed', message }
    } else {
      progress.working()
      for (const { text, name, input } of event.message.content) {
        progress.say(name ? 'tool' : 'text', name ? describeCall(name, input) : (text ?? ''))
      }
    }
    return true
  },
}
