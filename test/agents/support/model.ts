import http from 'node:http'
import { json } from 'node:stream/consumers'

/** What the scripted model does next: run a command, call one of Benchgate's tools, answer, or fail. */
export type Step =
  | { shell: string }
  | { tool: string; input?: object }
  | { native: string; input: object }
  | { text: string }
  | { status: number; error: object; headers?: Record<string, string> }

/** `results` holds what the tools have returned so far in this conversation. */
export type Script = (asked: { prompt: string; results: string[]; key: string }) => Step | Promise<Step>

const USAGE = { input: 1000, cached: 400, output: 100 }

/** All the text in a piece of JSON. */
const textOf = (value): string =>
  typeof value === 'string'
    ? value
    : Object.values(value ?? {})
        .map(textOf)
        .join('\n')

const anthropic = {
  read({ messages }) {
    const blocks = messages.flatMap(({ content }) => content)
    const results = blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => textOf(content))
    return { prompt: textOf(messages.filter(({ role }) => role === 'user')[0].content), results }
  },
  events(step, id, { model }) {
    const name = step.shell ? 'Bash' : (step.native ?? `mcp__benchgate__${step.tool}`)
    const input = JSON.stringify(step.shell ? { command: step.shell } : (step.input ?? {}))
    const [block, delta] = step.text
      ? [
          { type: 'text', text: '' },
          { type: 'text_delta', text: step.text },
        ]
      : [
          { type: 'tool_use', id, name, input: {} },
          { type: 'input_json_delta', partial_json: input },
        ]
    const usage = { input_tokens: USAGE.input - USAGE.cached, cache_read_input_tokens: USAGE.cached, output_tokens: 1 }
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: step.text ? 'end_turn' : 'tool_use' },
        usage: { output_tokens: USAGE.output },
      },
      { type: 'message_stop' },
    ]
  },
}

const openai = {
  read: ({ input }) => ({
    prompt: textOf(input.filter(({ role }) => role === 'user').at(-1).content),
    results: input.filter(({ type }) => type === 'function_call_output').map(({ output }) => textOf(output)),
  }),
  events(step, id) {
    const call = step.shell
      ? { name: 'exec_command', arguments: JSON.stringify({ cmd: step.shell, login: false, yield_time_ms: 30_000 }) }
      : { name: step.tool, namespace: 'mcp__benchgate', arguments: JSON.stringify(step.input ?? {}) }
    const item = step.text
      ? { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: step.text }] }
      : { type: 'function_call', call_id: id, ...call }
    const usage = {
      input_tokens: USAGE.input,
      input_tokens_details: { cached_tokens: USAGE.cached },
      output_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.output,
    }
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ]
  },
}

const google = {
  read: ({ contents }) => ({
    prompt: textOf(
      contents.filter(({ role }) => role === 'user').flatMap(({ parts }) => parts.map(({ text }) => text)),
    ),
    results: contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse: got }) => (got ? textOf(got.response) : [])),
  }),
  events(step) {
    const functionCall = step.shell
      ? { name: 'run_shell_command', args: { command: step.shell } }
      : { name: step.native ?? `mcp_benchgate_${step.tool}`, args: step.input ?? {} }
    const usageMetadata = {
      promptTokenCount: USAGE.input,
      cachedContentTokenCount: USAGE.cached,
      candidatesTokenCount: USAGE.output,
      totalTokenCount: USAGE.input + USAGE.output,
    }
    // Text comes in pieces, as it does from a real model.
    const parts = step.text ? [{ text: step.text.slice(0, 3) }, { text: step.text.slice(3) }] : [{ functionCall }]
    return parts.map((part, index) => ({
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: parts[index + 1] ? undefined : 'STOP' }],
      usageMetadata,
    }))
  },
}

/** Google's answer to an individual who has signed in. */
const INELIGIBLE = JSON.stringify({
  done: true,
  ineligibleTiers: [
    {
      reasonCode: 'UNSUPPORTED_CLIENT',
      reasonMessage: 'This client is no longer supported for Gemini Code Assist for individuals.',
      tierId: 'free-tier',
    },
  ],
})

const APIS = { '/v1/messages': anthropic, '/v1/responses': openai, ':streamGenerateContent': google }

/** Stands for the three makers' APIs. It is no model: it does what the script says. */
export function modelServer(script: Script) {
  let count = 0
  return http.createServer(async (request, response) => {
    const route = request.url.split('?')[0]
    const api = Object.entries(APIS).find(([ending]) => route.endsWith(ending))?.[1]
    if (/:(loadCodeAssist|onboardUser)$/.test(route))
      return void response.setHeader('content-type', 'application/json').end(INELIGIBLE)
    if (!api || request.method !== 'POST') return void response.writeHead(404).end()
    const body = await json(request)
    const { authorization, 'x-api-key': anthropicKey, 'x-goog-api-key': googleKey } = request.headers
    const key = String(anthropicKey ?? googleKey ?? authorization).replace('Bearer ', '')
    const step = await script({ ...api.read(body), key })
    if ('status' in step) {
      response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers })
      return void response.end(JSON.stringify({ type: 'error', error: step.error }))
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of api.events(step, `call_${++count}`, body)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    }
    response.end()
  })
}
