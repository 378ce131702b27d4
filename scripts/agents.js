// Installs the agents' CLIs for the tests alone. The tests run no other copy.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { inRoot, npm, run } from './programs.js'

const PACKAGES = ['@anthropic-ai/claude-code@2.1.358', '@openai/codex@0.177.3', '@google/gemini-cli@0.72.0']
const FOLDER = inRoot('.cache', 'agents')
const STAMP = path.join(FOLDER, 'installed')

export const AGENTS_BIN = path.join(FOLDER, 'node_modules', '.bin')

export const hasAgents = () => existsSync(STAMP) && readFileSync(STAMP, 'utf8') === PACKAGES.join('\n')

async function install() {
  rmSync(FOLDER, { recursive: true, force: true })
  mkdirSync(FOLDER, { recursive: true })
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error']
  // Of the install scripts, only Claude Code's is needed. It links the platform's binary into place.
  const link = path.join(FOLDER, 'node_modules', '@anthropic-ai', 'claude-code', 'install.cjs')
  const installed =
    (await run(npm('install', '--prefix', FOLDER, '--ignore-scripts', '--save-exact', ...quiet, ...PACKAGES))) &&
    (await run([process.execPath, link]))
  if (installed) writeFileSync(STAMP, PACKAGES.join('\n'))
  else process.exitCode = 1
}

if (process.argv[1] === fileURLToPath(import.meta.url) && !hasAgents()) await install()
