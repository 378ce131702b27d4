// `npm run package [-- OPTIONS]`: builds this system's installer into dist/. The options are electron-builder's.
import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { inRoot, npm, run } from './programs.js'
import { setUp } from './setup.js'

/** Its 280 packages are fetched when they are needed, so that no other install pays for them. */
export const BUILDER_VERSION = '26.18.1'
const FOLDER = inRoot('.cache', `electron-builder-${BUILDER_VERSION}`)
/** On Windows the packaged command runs on a copy of the Node that packaged it. */
export const COMMAND_NODE = '.cache/package/node.exe'

async function build() {
  await setUp()
  if (process.platform === 'win32') await cp(process.execPath, inRoot(COMMAND_NODE), { dereference: true })
  const program = `${FOLDER}/node_modules/electron-builder/cli.js`
  const options = ['--prefix', FOLDER, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  const ready = existsSync(program) || (await run(npm('install', ...options, `electron-builder@${BUILDER_VERSION}`)))
  return ready && run([process.execPath, program, '--publish', 'never', ...process.argv.slice(2)])
}

if (process.argv[1] === fileURLToPath(import.meta.url) && !(await build())) process.exitCode = 1
