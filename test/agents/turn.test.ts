import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { findAgent } from '../../src/main/loop/agents'
import { executableOf } from '../../src/main/loop/agents/find'
import { needs } from '../support/needs'
import { until } from '../support/rig'
import { scratch } from '../support/scratch'
import { markedSleep, openSandbox, PRICES, turnOf } from './support/sandbox'

const print = (...events) => `cat <<'END'\n${events.map((event) => JSON.stringify(event)).join('\n')}\nEND\n`
const claudeSays = (text) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } })
const claudeEnds = (more) => ({ type: 'result', subtype: 'success', is_error: false, result: 'Done.', ...more })
const claudeRetries = (error_status, attempt) => ({ type: 'system', subtype: 'api_retry', error_status, attempt })
const codexSays = (text) => ({ type: 'item.completed', item: { type: 'agent_message', text } })
const codexEnds = (usage) => ({ type: 'turn.completed', usage })

/** A sandbox whose PATH has only these stand-ins, and the few programs that they use. */
function withPrograms(scripts: Record<string, string>) {
  const texts = Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\nPATH=/usr/bin:/bin\n${text}`])
  const PATH = scratch(Object.fromEntries(texts))
  for (const name of Object.keys(scripts)) chmodSync(path.join(PATH, name), 0o755)
  return openSandbox({ env: { PATH } })
}

const command = async (text, options = {}, prices = null) =>
  turnOf(await openSandbox(), { command: text, prices }, options)

describe(...needs('finding an agent', 'posix'), () => {
  test('with none named, the first that is installed is taken', async () => {
    expect((await findAgent(null, await withPrograms({ gemini: '', codex: '' }))).label).toBe('Codex')
  })

  test("a command's label gives away none of its arguments", async () => {
    const sandbox = await withPrograms({ mine: '' })
    const labelOf = async (command) => (await findAgent({ kind: 'command', command }, sandbox)).label
    expect([await labelOf('mine --key secret'), await labelOf('KEY=secret mine')]).toEqual(['mine', 'a command'])
  })

  test.each([
    [null, /none of claude, codex, gemini/, /--agent-command/],
    [{ kind: 'claude' }, /Claude Code was not found/, /npm install -g @anthropic-ai\/claude-code/],
    [{ kind: 'command', command: 'no-such-agent --fast' }, /"no-such-agent", was not found/, /Install it/],
  ])('%j is missing', async (spec, message, next) => {
    const expected = { code: 'input', message: expect.stringMatching(message), next: expect.stringMatching(next) }
    await expect(findAgent(spec, await withPrograms({}))).rejects.toMatchObject(expected)
  })

  test.each([
    ['cd . && no-such-agent', /a program was not found \(exit code 127\).*no-such-agent/],
    ['touch agent; ./agent', /a program may not be run \(exit code 126\)/],
    ['echo working; echo broken >&2; exit 3', /exited with code 3\. It said: broken$/],
  ])('"%s" fails with its cause', async (text, detail) => {
    expect(await command(text)).toMatchObject({ end: 'failed', detail: expect.stringMatching(detail) })
  })

  test("npm's batch file on Windows is passed over for what it starts", async () => {
    const bin = scratch({
      'claude.cmd': '@ECHO off\r\n"%dp0%\\node_modules\\claude\\bin\\claude.exe"   %*\r\n',
      'codex.cmd': '@ECHO off\r\nendLocal & "%_prog%"  "%dp0%\\node_modules\\codex\\bin\\codex.js" %*\r\n',
    })
    const sandbox = await withPrograms({ node: '' })
    expect(await executableOf(`${bin}/claude.CMD`, sandbox)).toEqual([`${bin}/node_modules/claude/bin/claude.exe`])
    const node = `${sandbox.env.PATH}/node`
    expect(await executableOf(`${bin}/codex.CMD`, sandbox)).toEqual([node, `${bin}/node_modules/codex/bin/codex.js`])
  })
})

describe(...needs('a turn', 'posix'), () => {
  test('a command gets a prompt of any length on a closed standard input, and the server in a file', async () => {
    const sandbox = await openSandbox()
    const prompt = '$(µ) "%PATH%"\n'.repeat(100_000)
    const mcp = { command: 'node', args: ['mcp'], env: { BENCHGATE_TOKEN: 'secret' } }
    const text = 'cat > prompt; cp "$BENCHGATE_MCP_CONFIG" config; printf "\\033[1m$BENCHGATE_TOKEN\\r\\n$ROLE"'
    expect(await turnOf(sandbox, { command: text }, { prompt, mcp, env: { ROLE: 'work' } })).toMatchObject({
      end: 'done',
      cost: { basis: 'unknown' },
      lines: ['secret', 'work'].map((text) => ({ kind: 'output', text })),
    })
    const read = (name) => readFileSync(path.join(sandbox.root, name), 'utf8')
    expect(read('prompt') === prompt).toBe(true)
    expect(JSON.parse(read('config'))).toEqual({ mcpServers: { benchgate: mcp } })
    expect(readdirSync(sandbox.scratch)).toEqual([])
  })

  const million = { input_tokens: 1e6, cached_input_tokens: 5e5, output_tokens: 1e5 }
  const thinking = {
    type: 'result',
    status: 'success',
    stats: { input_tokens: 1e6, output_tokens: 1, total_tokens: 2e6 },
  }
  const session = (session_id, total_cost_usd) => claudeEnds({ session_id, total_cost_usd })
  test.each([
    ['dollars', [session('a', 0.25)], null, 0.25, 'reported'],
    ['running totals of two sessions', [session('a', 1), session('a', 2), session('b', 4)], null, 6, 'reported'],
    ['tokens', [codexEnds(million)], PRICES, 2.25, 'estimated'],
    ['tokens spent in thought', [thinking], PRICES, 12, 'estimated'],
    ['tokens with no prices', [codexEnds(million)], null, 0, 'unknown'],
    ['tokens said to be free', [claudeEnds({ total_cost_usd: 0, usage: million })], null, 0, 'unknown'],
    ['work with no tokens', [codexSays('Hello.'), codexEnds({})], PRICES, 0, 'unknown'],
    ['work after the last total', [session('a', 1), claudeSays('More.')], PRICES, 1, 'unknown'],
  ])('the cost of %s', async (_, events, prices, usd, basis) => {
    expect((await command(print(...events), {}, prices)).cost).toEqual({ usd, basis })
  })

  const WORDS = 'npm install express-rate-limit: 429 Too Many Requests, quota exceeded, invalid API key'
  const noCredit = { ...claudeSays('Credit balance is too low'), error: 'billing_error' }
  test.each([
    ['words in plain output', `echo ${WORDS}; echo ${WORDS} >&2; exit 1`, 'failed'],
    ['words in a message', print(claudeSays(WORDS), claudeEnds({ result: WORDS })), 'done'],
    ['words in another failure', print({ type: 'turn.failed', error: { message: `Bad tool: ${WORDS}` } }), 'failed'],
    ['a limit that lifted', print(claudeRetries(429, 1), claudeSays('On.'), claudeEnds({})), 'done'],
    ['a 429 that says success', print(claudeEnds({ is_error: true, api_error_status: 429 })), 'rate-limited'],
    ['no credit that says success', print(noCredit, claudeEnds({ is_error: true, api_error_status: 400 })), 'login'],
  ])('%s', async (_, text, end) => {
    expect((await command(text)).end).toBe(end)
  })

  test('silence ends it, and what it spent is not taken for nothing', async () => {
    const result = await command('sleep 600', { idleMs: 200 })
    expect(result).toMatchObject({ end: 'idle', cost: { basis: 'unknown' } })
  })

  test('output keeps it alive for longer than the idle time', async () => {
    const sandbox = await openSandbox()
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    const say = ({ text }) => (vi.advanceTimersByTime(600), writeFileSync(path.join(sandbox.root, text), ''))
    const text = 'for i in 1 2 3; do echo $i; until [ -e $i ]; do sleep 0.02; done; done'
    expect((await turnOf(sandbox, { command: text }, { idleMs: 1000, say })).end).toBe('done')
  })

  test("it is not idle while it waits for one of Benchgate's tools", async () => {
    const quiet = [0, 0, 10, 200]
    const result = await command('sleep 600', { idleMs: 200, toolsQuietMs: () => quiet.shift() })
    expect([result.end, quiet]).toEqual(['idle', []])
  })

  test('a CLI that hangs after its result, or keeps trying a refused key, is ended with that result', async () => {
    const turns = [claudeEnds({ total_cost_usd: 1 }), claudeRetries(401, 3)].map(async (event) =>
      turnOf(await withPrograms({ claude: `${print(event)}sleep 600` }), { kind: 'claude' }),
    )
    expect(await Promise.all(turns)).toMatchObject([{ end: 'done', text: 'Done.', cost: { usd: 1 } }, { end: 'login' }])
  })

  test("an older Gemini CLI's refusal of an individual account is a failed login", async () => {
    const said = 'IneligibleTierError: Not eligible.'
    const sandbox = await withPrograms({ gemini: `echo 'Error authenticating: ${said}' >&2; seq 1000 >&2; exit 1` })
    expect(await turnOf(sandbox, { kind: 'gemini' })).toMatchObject({
      end: 'login',
      detail: expect.stringContaining(said),
    })
  })

  test('a CLI that exits well with no result has failed', async () => {
    const result = await turnOf(await withPrograms({ codex: print(codexSays('Half')) }), { kind: 'codex' })
    expect(result).toMatchObject({ end: 'failed', detail: 'Codex exited with code 0 and no result.' })
  })

  test('endless output is passed on in bounded pieces, and its result is still read', async () => {
    const result = await command(`head -c 100000000 /dev/zero | tr '\\0' x; echo\n${print(session('a', 1))}`)
    expect(result).toMatchObject({ end: 'done', cost: { usd: 1 } })
    expect(JSON.stringify(result).length).toBeLessThan(400_000)
  })
})

describe(...needs('Stop', 'bubblewrap'), () => {
  test.each([
    ['confined, deaf to it', true, "trap '' INT"],
    ['unconfined, deaf to it', false, "trap '' INT"],
    ['unconfined, leaving at once', false, ':'],
  ])('ends the whole tree of a command: %s', async (_, confined, trap) => {
    const { sleep, count } = markedSleep()
    const stop = new AbortController()
    const text = `${trap}; setsid ${sleep} & ${sleep} & ${sleep}`
    const ended = turnOf(await openSandbox({ confined }), { command: text }, { signal: stop.signal })
    await until(() => count() === 3)
    stop.abort()
    expect((await ended).end).toBe('stopped')
    expect(count()).toBe(0)
  })
})
