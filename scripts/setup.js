// This runs before anything is installed, so it imports only from Node.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { inRoot, npm, run } from './programs.js'

const BUILD_INPUTS = ['electron.vite.config.ts', 'package.json', 'package-lock.json', 'scripts/pack.ts', 'src']
const BUILD_OUTPUTS = ['main/cli.js', 'main/electron.js', 'preload/index.cjs', 'renderer/index.html']
const DOWNLOAD_TIMEOUT_MS = 5 * 60_000

/** @param {...string} parts */
const readJson = (...parts) => JSON.parse(readFileSync(inRoot(...parts), 'utf8'))

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message)
  process.exit(1)
}

function checkNode() {
  const oldest = readJson('package.json').engines.node.replace('>=', '')
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    fail(`Benchgate needs Node ${oldest} or later, and this is ${process.versions.node}.`)
  }
}

/** Compares the lock file with npm's own list of what it installed. Times would not do: git touches the lock file. */
function isInstalled() {
  if (!existsSync(inRoot('node_modules', '.package-lock.json'))) return false
  const installed = readJson('node_modules', '.package-lock.json').packages
  return Object.entries(readJson('package-lock.json').packages).every(([name, { version, optional }]) =>
    name in installed ? installed[name].version === version : name === '' || optional,
  )
}

/** Folders count among the inputs, since deleting a file changes only its folder's time. */
export function isBuilt() {
  const changedMs = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0
  const sources = readdirSync(inRoot('src'), { recursive: true }).map((name) => path.join('src', name))
  const builtMs = Math.min(...BUILD_OUTPUTS.map((name) => changedMs(inRoot('out', name))))
  return [...BUILD_INPUTS, ...sources].every((name) => changedMs(inRoot(name)) <= builtMs)
}

/** Installs the packages and builds, each only if it is due. */
export async function setUp() {
  checkNode()
  if (!isInstalled()) {
    if (lstatSync(inRoot('node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
      fail('node_modules is out of date, and is a link to a folder that others may use. Update it there.')
    }
    console.log('Installing packages…')
    if (!(await run(npm('ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error')))) {
      fail('The packages could not be installed. Check the network, and try again.')
    }
  }
  if (!isBuilt()) {
    console.log('Building…')
    if (!(await run(npm('run', '--silent', 'build')))) fail('The build failed.')
  }
}

/** Tries once for each version, so that a computer with no internet is not held up at every start. */
export async function fetchElectron() {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH || existsSync(inRoot('node_modules', 'electron', 'path.txt'))) return
  const tried = inRoot('.cache', `electron-${readJson('node_modules', 'electron', 'package.json').version}-tried`)
  if (existsSync(tried)) return
  console.log('Fetching the Electron runtime… (if that fails, "npx install-electron" tries again)')
  const install = inRoot('node_modules', 'electron', 'install.js')
  await run([process.execPath, install], { stdio: 'ignore', timeout: DOWNLOAD_TIMEOUT_MS })
  mkdirSync(path.dirname(tried), { recursive: true })
  writeFileSync(tried, '')
}
