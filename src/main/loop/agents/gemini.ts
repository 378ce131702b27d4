import { z } from 'zod'
import { type AgentAdapter, SERVER_NAME } from './adapter'
import { prepareHome } from './gemini-home'
import { describeCall, endOfStatus, type Fault } from './progress'

const NO_LOGIN = 41
/** It exits with the API's status, of which POSIX keeps the low byte. */
const STATUSES = [401, 402, 403, 429, 503]
// The CLI's own words in the error of its final event, which has no status.
const LIMITED = /Quota(Error)?$|\nPlease wait and try again later\.|"code": ?429\b/
/** Google accepts an individual's sign-in, and then refuses the CLI. Newer versions print the error without its name. */
const INELIGIBLE =
  /^(?:Error authenticating|An unexpected critical error occurred): ?(.*(?:IneligibleTier|Gemini Code Assist|GOOGLE_CLOUD_PROJECT).*)/
const LOGIN = /^(FatalAuthentication|IneligibleTier)Error|API key (not valid|expired)|"code": ?40[13]\b/

const count = z.number().nonnegative().catch(0)
const error = z.object({ type: z.string().catch(''), message: z.string().catch('') }).nullish()

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), model: z.string() }),
  z.object({ type: z.literal('message'), role: z.string(), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_name: z.string(), parameters: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('tool_result'), tool_id: z.string(), output: z.string().catch(''), error }),
  z.object({ type: z.literal('error'), severity: z.string(), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error,
    stats: z.object({ total_tokens: count, input_tokens: count, output_tokens: count, cached: count }).nullish(),
  }),
])

function faultOf({ type = '', message = '' }): Fault {
  const matches = (pattern: RegExp): boolean => pattern.test(type) || pattern.test(message)
  return { end: matches(LOGIN) ? 'login' : matches(LIMITED) ? 'rate-limited' : 'failed', message }
}

export const gemini: AgentAdapter = {
  label: 'Gemini CLI',
  npm: '@google/gemini-cli',
  login:
    'Set GEMINI_API_KEY, and choose the key with /auth in "gemini". Signing in with Google needs an organisation\'s licence.',

  async start(launch) {
    const { spec, confined, folder } = launch
    await prepareHome(launch)
    return {
      args: [
        ...['--output-format', 'stream-json', '--approval-mode', 'yolo', '--skip-trust'],
        ...['--allowed-mcp-server-names', SERVER_NAME],
        ...(spec.model ? [`--model=${spec.model}`] : []),
      ],
      env: {
        GEMINI_CLI_HOME: folder,
        // --skip-trust applies only after the settings are read. If the CLI relaunched itself, it would read the
        // workspace's.
        GEMINI_CLI_NO_RELAUNCH: 'true',
        GEMINI_CLI_TRUST_WORKSPACE: '',
        ...(confined && { GEMINI_SANDBOX: 'false' }),
      },
    }
  },

  read(json, progress) {
    const { data: event } = events.safeParse(json)
    if (!event) return false
    if (event.type !== 'message') progress.flush()
    if (event.type === 'message' && event.role === 'assistant') progress.gather(event.content)
    else if (event.type === 'tool_use') progress.say('tool', describeCall(event.tool_name, event.parameters))
    else if (event.type === 'error') progress.say('error', event.message)
    else if (event.type === 'tool_result') {
      const refused = event.error && ['policy_violation', 'tool_not_registered'].includes(event.error.type)
      if (refused) progress.deny(event.error?.message ?? event.tool_id)
      else progress.say('output', event.output || (event.error?.message ?? ''))
    } else if (event.type === 'result') {
      const { total_tokens: total = 0, input_tokens: input = 0, output_tokens = 0, cached = 0 } = event.stats ?? {}
      // Thinking is charged as output, and is counted only in the total.
      progress.spendTokens({ input, cached, output: Math.max(output_tokens, total - input) })
      progress.conclude(event.status === 'success' ? null : faultOf(event.error ?? {}))
    }
    return true
  },

  faultIn(line) {
    const message = INELIGIBLE.exec(line)?.[1]
    return message ? { end: 'login', message } : null
  },

  endOfExit: (code) =>
    code === NO_LOGIN ? 'login' : endOfStatus(STATUSES.find((status) => status === code || status % 256 === code)),
}
