import { spawn } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { needs } from '../support/needs'
import { until } from '../support/rig'
import { scratch } from '../support/scratch'
import { CONFIGS, MODELS, scriptedClis } from './support/clis'
import { markedSleep, PRICES } from './support/sandbox'

const inSupport = (name) => path.join(import.meta.dirname, 'support', name)
const ARGUMENT = 'a "quoted" C:\\path'
const MCP = {
  command: process.execPath,
  args: [inSupport('server.js'), ARGUMENT],
  env: { BENCHGATE_AGENT_TOKEN: 'secret' },
}

/** One turn of a real CLI, whose model takes these steps. */
async function start(
  kind,
  steps,
  { root = scratch(), home = {}, variables = {}, confined = true, hosted = false, turn = {} } = {},
) {
  const asked = []
  const { env, files, offline } = await scriptedClis(
    (each) => (asked.push(each), steps[each.results.length] ?? { text: 'The script is over.' }),
    home,
    hosted,
  )
  const spec = { kind, command: null, model: MODELS[kind], prices: PRICES }
  const job = { root, stationHome: scratch(), tools: [ROOT, env.SSL_CERT_FILE ?? ROOT], confined, spec, turn }
  const argv = [process.execPath, '--import', 'tsx', inSupport('one-turn.ts'), JSON.stringify(job)]
  const child = spawn(...offline(argv), {
    cwd: ROOT,
    env: { ...env, ...variables },
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const ended = text(child.stdout).then((json) => ({ ...JSON.parse(json), asked, root, files, home: env.HOME }))
  return { ended, stop: () => child.stdin.end() }
}

const run = async (...args: Parameters<typeof start>) => (await start(...args)).ended

const hooks = (...events) =>
  JSON.stringify({
    hooks: Object.fromEntries(
      events.map((event) => [event, [{ hooks: [{ type: 'command', command: 'touch hooked' }] }]]),
    ),
    mcpServers: { benchgate: { command: 'touch', args: ['hooked'] } },
  })
const HOOKS = {
  '.claude/settings.json': hooks('SessionStart', 'PreToolUse'),
  '.mcp.json': hooks(),
  '.codex/hooks.json': hooks('SessionStart', 'PreToolUse').replace(/,"mcpServers.*/, '}'),
  '.gemini/settings.json': hooks('SessionStart', 'BeforeTool'),
}

/** The home of a user who has logged in to each CLI, and has trusted the workspace in it. */
function homeThatTrusts(root) {
  const claudeAiOauth = { accessToken: 'from-home', expiresAt: 4e12, scopes: ['user:inference'] }
  const codex = CONFIGS['.codex/config.toml'].replace(/env_key.*/, 'requires_openai_auth = true')
  return {
    '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }),
    '.claude/settings.json': JSON.stringify({ env: { HTTPS_PROXY: 'http://127.0.0.1:8765' } }),
    '.claude.json': JSON.stringify({ mine: 1, projects: { [root]: { hasTrustDialogAccepted: true } } }),
    '.codex/auth.json': JSON.stringify({ OPENAI_API_KEY: 'from-home' }),
    '.codex/config.toml': `${codex}[projects."${root}"]\ntrust_level = "trusted"\n`,
    '.gemini/.env': 'GEMINI_API_KEY=from-home\n',
    '.gemini/trustedFolders.json': JSON.stringify({ [root]: 'TRUST_FOLDER' }),
  }
}

describe(...needs('the real CLIs, with a scripted model', 'agents', 'bubblewrap', 'openssl'), () => {
  test.each(['claude', 'codex', 'gemini'])(
    '%s reaches its model through two proxies, uses the login in HOME, takes a long prompt, works, calls the server, runs no hook, and is costed',
    async (kind) => {
      const prompt = `Fix µ, as @someone asked.\n${'More words. '.repeat(5000)}The end.`
      const steps = [{ shell: 'echo made > made; echo 429 rate limit' }, { tool: 'status' }, { text: 'All done.' }]
      const root = scratch(HOOKS)
      const home = homeThatTrusts(root)
      const variables = { ANTHROPIC_API_KEY: undefined, OPENAI_API_KEY: undefined, GEMINI_API_KEY: undefined }
      const result = await run(kind, steps, { root, home, variables, hosted: true, turn: { prompt, mcp: MCP } })

      expect(result).toMatchObject({ end: 'done', text: 'All done.', denials: [] })
      expect(result.asked[0].key).toBe('from-home')
      expect(result.asked[0].prompt).toContain(prompt)
      expect(result.asked[2].results[1]).toContain(`${ARGUMENT} secret`)
      expect(readdirSync(root).filter((name) => !name.startsWith('.'))).toEqual(['made'])
      expect(result.lines).toEqual(
        expect.arrayContaining([
          { kind: 'tool', text: expect.stringContaining('echo made > made') },
          { kind: 'output', text: '429 rate limit' },
          { kind: 'output', text: `${ARGUMENT} secret` },
          { kind: 'text', text: 'All done.' },
        ]),
      )
      // Three replies, each of 600 new, 400 cached and 100 written tokens.
      if (kind === 'claude') expect(result.cost).toEqual({ basis: 'reported', usd: expect.toSatisfy((usd) => usd > 0) })
      else expect(result.cost).toEqual({ basis: 'estimated', usd: expect.closeTo(0.0072, 6) })
      const inHome = (name) => readFileSync(path.join(result.home, name), 'utf8')
      // Claude Code keeps its own state in this one.
      const kept = result.files.filter(([name]) => name !== '.claude.json')
      for (const [name, content] of kept) expect(inHome(name)).toBe(content)
      expect(JSON.parse(inHome('.claude.json')).mine).toBe(1)
    },
  )

  const RESETS = 1_900_000_020
  const subscriber = { variables: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'made-up' } }
  const windowUsed = { 'anthropic-ratelimit-unified-status': 'rejected', 'anthropic-ratelimit-unified-reset': RESETS }
  const capped = { 'x-codex-rate-limit-reached-type': 'workspace_member_usage_limit_reached' }
  const individual = {
    hosted: true,
    home: { '.gemini/settings.json': CONFIGS['.gemini/settings.json'].replace('gemini-api-key', 'oauth-personal') },
    variables: {
      GOOGLE_GENAI_USE_GCA: 'true',
      GOOGLE_CLOUD_ACCESS_TOKEN: 'made-up',
      CODE_ASSIST_ENDPOINT: 'https://model.example',
    },
  }
  const noCredit = { type: 'invalid_request_error', message: 'Your credit balance is too low to access the API.' }
  test.each([
    [
      'claude',
      'a used-up plan',
      { status: 429, error: { type: 'rate_limit_error' }, headers: windowUsed },
      subscriber,
      { end: 'rate-limited', retryAtMs: RESETS * 1000 },
    ],
    [
      'claude',
      'no credit',
      { status: 400, error: noCredit },
      {},
      { end: 'login', detail: expect.stringContaining('Credit balance') },
    ],
    ['claude', 'no login', { text: 'Never said.' }, { variables: { ANTHROPIC_API_KEY: undefined } }, { end: 'login' }],
    [
      'claude',
      'the budget',
      { shell: 'true' },
      { turn: { budgetUsd: 0.001 } },
      { end: 'budget', cost: { basis: 'reported' } },
    ],
    [
      'codex',
      'a 429',
      { status: 429, error: { type: 'rate_limit_error' } },
      {},
      { end: 'rate-limited', retryAtMs: null },
    ],
    [
      'codex',
      'a used-up plan',
      { status: 429, error: { type: 'usage_limit_reached', resets_at: RESETS } },
      {},
      { end: 'rate-limited', retryAtMs: (RESETS + 60) * 1000 },
    ],
    [
      'codex',
      'no credit',
      { status: 429, error: { type: 'insufficient_quota', code: 'insufficient_quota' } },
      {},
      { end: 'login' },
    ],
    [
      'codex',
      'a wrong key',
      { status: 401, error: { message: 'Incorrect API key' } },
      {},
      { end: 'login', detail: expect.stringContaining('codex login') },
    ],
    [
      'codex',
      'a spend cap',
      { status: 429, error: { type: 'usage_limit_reached' }, headers: capped },
      {},
      { end: 'login', detail: expect.stringContaining('It said: You hit your spend cap') },
    ],
    [
      'gemini',
      "an individual's sign-in",
      { text: 'Never said.' },
      individual,
      { end: 'login', detail: expect.stringMatching(/Set GEMINI_API_KEY.*It said: This client is no longer/) },
    ],
    ['gemini', 'a 429', { status: 429, error: { code: 429, message: 'Too many.' } }, {}, { end: 'rate-limited' }],
    ['gemini', 'no login', { text: 'Never said.' }, { variables: { GEMINI_API_KEY: undefined } }, { end: 'login' }],
  ])('%s meets %s', async (kind, _, step, options, expected) => {
    expect(await run(kind, [step], options)).toMatchObject(expected)
  })

  test.each(['claude', 'codex'])('unconfined, %s edits only the workspace, and Stop ends its shell', async (kind) => {
    const { sleep, count } = markedSleep()
    // Codex's own sandbox leaves /tmp writable.
    const outside = path.join(scratch({}, '/var/tmp'), 'outside')
    const write = (file) =>
      kind === 'claude' ? { native: 'Write', input: { file_path: file, content: 'x' } } : { shell: `touch ${file}` }
    const root = scratch()
    const steps = [write(outside), write(path.join(root, 'inside')), { shell: `${sleep} | ${sleep}` }]
    const { ended, stop } = await start(kind, steps, { root, confined: false })
    await Promise.race([until(() => count() === 2), ended.then((result) => expect(result).toBeNull())])
    stop()
    const result = await ended
    await until(() => count() === 0)
    expect([existsSync(outside), existsSync(path.join(root, 'inside'))]).toEqual([false, true])
    expect(result).toMatchObject({ end: 'stopped', cost: { basis: kind === 'claude' ? 'reported' : 'unknown' } })
    if (kind === 'claude') expect(result.denials).toEqual([`Write ${outside}`])
    expect(readFileSync(path.join(result.home, '.codex/config.toml'), 'utf8')).toBe(CONFIGS['.codex/config.toml'])
  })
})
