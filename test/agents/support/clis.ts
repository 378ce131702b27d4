import { once } from 'node:events'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { AGENTS_BIN } from '../../../scripts/agents.js'
import { scratch } from '../../support/scratch'
import { modelServer, type Script } from './model'

const PORT = '8765'
const URL = `http://127.0.0.1:${PORT}`

export const MODELS = { claude: 'sonnet', codex: 'scripted', gemini: 'gemini-2.5-pro' }

/** The least that points each CLI at the scripted model. Retries are off, so that a refusal is quick. */
export const CONFIGS = {
  '.codex/config.toml': `model_provider = "scripted"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${URL}/v1"
wire_api = "responses"
env_key = "OPENAI_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
  '.gemini/settings.json': `{
  // Gemini CLI allows comments.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "general": { "maxAttempts": 1 },
  "privacy": { "usageStatisticsEnabled": false }
}`,
}

/**
 * The tests' own CLIs with a new home, a clean environment and a made-up key. `offline` wraps a command line in a
 * network that has only loopback, on which the scripted model answers.
 */
export async function scriptedClis(script: Script, files = {}) {
  const socket = path.join(scratch(), 'model')
  const server = modelServer(script).listen(socket)
  onTestFinished(() => void server.close().closeAllConnections())
  await once(server, 'listening')
  const env = {
    PATH: [AGENTS_BIN, path.dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    HOME: scratch({ ...CONFIGS, ...files }),
    ...{ ANTHROPIC_BASE_URL: URL, ANTHROPIC_API_KEY: 'made-up', OPENAI_API_KEY: 'made-up' },
    ...{ GOOGLE_GEMINI_BASE_URL: URL, GEMINI_API_KEY: 'made-up' },
    ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', CLAUDE_CODE_MAX_RETRIES: '0' },
  }
  const relay = [process.execPath, path.join(import.meta.dirname, 'offline.js'), PORT, socket]
  const offline = (argv: string[]) => ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent', ...relay, ...argv]
  return { env, offline: (argv: string[]): [string, string[]] => ['bwrap', offline(argv)] }
}
