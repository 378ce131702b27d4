// Builds the last release from git history, so that the tests can open what it wrote.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { inRoot, npm, ROOT, run } from './programs.js'

const COMMIT = '1e0062f'
export const RELEASE = inRoot('.cache', 'release')
const STAMP = path.join(RELEASE, 'built')

export const hasRelease = () => existsSync(STAMP) && readFileSync(STAMP, 'utf8') === COMMIT

async function build() {
  rmSync(RELEASE, { recursive: true, force: true })
  const inside = { cwd: RELEASE }
  // It runs on its own libraries, and is built with this clone's tools.
  const builder = inRoot('node_modules', 'electron-vite', 'bin', 'electron-vite.js')
  const built =
    (await run(['git', 'clone', '--quiet', '--no-checkout', ROOT, RELEASE])) &&
    (await run(['git', 'checkout', '--quiet', COMMIT], inside)) &&
    (await run(npm('ci', '--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'), inside)) &&
    (await run([process.execPath, builder, 'build', '--logLevel', 'error'], inside))
  if (built) writeFileSync(STAMP, COMMIT)
  else process.exitCode = 1
}

if (process.argv[1] === fileURLToPath(import.meta.url) && !hasRelease()) await build()
