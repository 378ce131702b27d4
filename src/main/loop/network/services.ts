// The models and package registries that the user's own settings name. The workspace is not asked: an agent writes it.
import os from 'node:os'
import path from 'node:path'
import { readText } from '../../system/files'
import { type Endpoint, endpointOf } from './rules'

const MODEL = /base_?url|api_base|ollama_host/i
const VARIABLE = new RegExp(`${MODEL.source}|registry|index|find_links|goproxy`, 'i')
/** A proxy would carry a program anywhere, so it is never a service. */
const NO_PROXY_KEY = /^(?![^=:]*proxy)/i

/** Each file, and which of its lines count. */
function filesOf(env: NodeJS.ProcessEnv): [file: string, lines: RegExp][] {
  const home = env.HOME ?? os.homedir()
  const config = env.XDG_CONFIG_HOME || path.join(home, '.config')
  const ofAgents = [
    path.join(env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'), 'settings.json'),
    path.join(env.CODEX_HOME || path.join(home, '.codex'), 'config.toml'),
    path.join(env.GEMINI_CLI_HOME || home, '.gemini', '.env'),
  ]
  const ofPackageManagers = [
    env.NPM_CONFIG_USERCONFIG || env.npm_config_userconfig || path.join(home, '.npmrc'),
    ...['.pip/pip.conf', '.condarc', '.yarnrc.yml'].map((name) => path.join(home, name)),
    ...['pip/pip.conf', 'uv/uv.toml'].map((name) => path.join(config, name)),
    path.join(env.CARGO_HOME || path.join(home, '.cargo'), 'config.toml'),
    env.PIP_CONFIG_FILE || '/etc/pip.conf',
  ]
  return [
    ...ofAgents.map((file): [string, RegExp] => [file, MODEL]),
    ...ofPackageManagers.map((file): [string, RegExp] => [file, NO_PROXY_KEY]),
  ]
}

const urlsIn = (text: string): string[] => text.match(/https?:\/\/[^\s"',|]+/gi) ?? []

/** The lines of a file that are no comment. JSON on one line is cut at its commas. Conda's proxies are a section. */
const linesOf = (text: string): string[] =>
  text
    .replace(/^proxy_servers:.*(\r?\n[ \t].*)*/m, '')
    .replace(/^\s*[#;].*/gm, '')
    .split(/\n|,(?=\s*"[^"]*"\s*:)/)

export async function servicesOf(env: NodeJS.ProcessEnv): Promise<Endpoint[]> {
  const named = Object.entries(env).flatMap(([name, value = '']) =>
    VARIABLE.test(name) ? urlsIn(name === 'OLLAMA_HOST' && !value.includes('://') ? `http://${value}` : value) : [],
  )
  for (const [file, counts] of filesOf(env)) {
    // The program whose file it is will say that it cannot be read.
    const text = (await readText(file).catch(() => null)) ?? ''
    named.push(...linesOf(text).flatMap((line) => (counts.test(line) ? urlsIn(line) : [])))
  }
  return named.flatMap((url) => endpointOf(url) ?? [])
}
