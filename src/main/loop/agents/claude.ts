import { z } from 'zod'
import { type Dialect, mcpConfigOf, SERVER_NAME } from './dialect'
import { describeCall, endOfStatus } from './tally'

const TOOLS = ['Bash', 'Edit', 'Write', 'Read', 'Glob', 'Grep', `mcp__${SERVER_NAME}`]
const input = z.record(z.string(), z.unknown()).nullish()
const block = z.object({ type: z.string(), text: z.string().optional(), name: z.string().optional(), input })

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant'), message: z.object({ content: z.array(block) }) }),
  z.object({
    type: z.literal('result'),
    subtype: z.string(),
    is_error: z.boolean().optional(),
    result: z.string().nullish(),
    api_error_status: z.number().nullish(),
    total_cost_usd: z.number().nonnegative().nullish(),
  }),
])

export const claude: Dialect = {
  label: 'Claude Code',
  npm: '@anthropic-ai/claude-code',
  login: 'Run "claude" and log in, or set ANTHROPIC_API_KEY.',

  async start({ spec, turn, save }) {
    return {
      args: [
        ...['-p', '--output-format', 'stream-json', '--verbose', '--setting-sources', 'user'],
        ...['--permission-mode', 'dontAsk', '--allowedTools', TOOLS.join(',')],
        ...['--mcp-config', await save('mcp.json', mcpConfigOf(turn)), '--strict-mcp-config'],
        ...(spec.model ? [`--model=${spec.model}`] : []),
      ],
    }
  },

  read(json, tally) {
    const { data: event } = events.safeParse(json)
    if (event?.type === 'assistant') {
      for (const { text, name, input } of event.message.content) {
        if (name) tally.say('tool', describeCall(name, input))
        else tally.say('text', text ?? '')
      }
    } else if (event) {
      if (typeof event.total_cost_usd === 'number') tally.spend(event.total_cost_usd, 'reported')
      tally.conclude(event.is_error ? { end: endOfStatus(event.api_error_status), message: event.result ?? '' } : null)
    }
    return event !== undefined
  },
}
