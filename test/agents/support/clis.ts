import { once } from 'node:events'
import https from 'node:https'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { AGENTS_BIN } from '../../../scripts/agents.js'
import { certify } from '../../support/certificate'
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

const HOSTED = 'https://model.example'

/** As at a company: the model is elsewhere and speaks TLS, and the server on loopback is the only way there, a proxy. */
function behindProxy(server, script: Script) {
  const { file, key, cert } = certify('DNS:model.example')
  const model = https.createServer({ key, cert }, modelServer(script).listeners('request')[0])
  server.removeAllListeners('request').on('connect', (request, socket) => {
    socket.on('error', () => {})
    if (request.url !== 'model.example:443') return void socket.end('HTTP/1.1 502 No\r\n\r\n')
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    model.emit('connection', socket)
  })
  return { HTTPS_PROXY: URL, NODE_EXTRA_CA_CERTS: file, SSL_CERT_FILE: file }
}

/**
 * The tests' own CLIs with a new home, a clean environment and a made-up key. `offline` wraps a command line in a
 * network that has only loopback, on which the scripted model answers.
 */
export async function scriptedClis(script: Script, files = {}, hosted = false) {
  const socket = path.join(scratch(), 'model')
  const server = modelServer(script).listen(socket)
  onTestFinished(() => void server.close().closeAllConnections())
  await once(server, 'listening')
  const url = hosted ? HOSTED : URL
  const texts = Object.entries({ ...CONFIGS, ...files }).map(([name, text]) => [name, text.replace(URL, url)])
  const env = {
    ...(hosted && behindProxy(server, script)),
    PATH: [AGENTS_BIN, path.dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    HOME: scratch(Object.fromEntries(texts)),
    ...{ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'made-up', OPENAI_API_KEY: 'made-up' },
    ...{ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'made-up' },
    ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', CLAUDE_CODE_MAX_RETRIES: '0' },
  }
  const relay = [process.execPath, path.join(import.meta.dirname, 'offline.js'), PORT, socket]
  const offline = (argv: string[]) => ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent', ...relay, ...argv]
  return { env, files: texts, offline: (argv: string[]): [string, string[]] => ['bwrap', offline(argv)] }
}
