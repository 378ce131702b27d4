import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { execa } from 'execa'
import { expect } from 'vitest'
import { npm, ROOT } from '../../scripts/programs.js'
import { scratch } from '../support/scratch'
import { cleanEnvironmentIn, runTheDemo } from './demo'
import { runGatedScript } from './gated'

async function setting(name: string) {
  const [program, ...args] = npm('config', 'get', name)
  return (await execa(program, args)).stdout
}

/** npm is told where its registry and its cache are, and nothing else of this computer's. */
const NPM = { npm_config_registry: await setting('registry'), npm_config_cache: await setting('cache') }

/** A folder outside the checkout, with an empty home. */
export async function sandbox() {
  const folder = path.join(scratch(), 'Ünal lab')
  mkdirSync(folder)
  const env = cleanEnvironmentIn(folder)
  const run = ([program, ...args]: string[], cwd = folder) =>
    execa(program, args, { cwd, env: { ...env, ...NPM }, extendEnv: false, timeout: 480_000 })

  async function install(what: string) {
    writeFileSync(path.join(folder, 'package.json'), '{}')
    await run(npm('install', '--prefer-offline', '--no-audit', '--no-fund', '--fetch-retries=1', what))
    const windows = process.platform === 'win32'
    const root = realpathSync(path.join(folder, 'node_modules', 'benchgate'))
    expect(root.startsWith(folder), 'the install is a copy, not a link').toBe(true)
    expect(['src', '../vite'].filter((name) => existsSync(path.join(root, name)))).toEqual([])
    const command = path.join(folder, 'node_modules', '.bin', windows ? 'benchgate.cmd' : 'benchgate')
    const { version } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'))
    expect((await run([command, '--version'])).stdout).toBe(version)
    await runTheDemo(windows ? [process.execPath, path.join(root, 'bin', 'benchgate.js')] : [command], folder, env)
    await runGatedScript(root)
  }
  return { folder, run, install }
}
