// Runs the tests against the real labgrid, in a network namespace of their own: its ser2net listens on every interface.
// Linux only. It needs apt, micromamba, ser2net and iproute2.
//
//   node scripts/labgrid.js [ARGUMENTS OF VITEST]
//   node scripts/labgrid.js --exec COMMAND [ARGUMENTS]
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { findProgram, inRoot, run } from './programs.js'
import { setUp } from './setup.js'

const FOLDER = inRoot('.cache', 'labgrid')
const PYTHON = path.join(FOLDER, 'py', 'bin', 'python')
const LIBRARIES = path.join(FOLDER, 'root', 'usr', 'lib', 'python3', 'dist-packages')
const STAMP = path.join(FOLDER, 'installed')
const DEBIAN = [
  ...['client', 'coordinator', 'exporter'].map((name) => `labgrid-${name}`),
  ...['labgrid', 'grpcio-reflection', 'usb', 'xmodem'].map((name) => `python3-${name}`),
]
const CONDA = 'python=3.12 pyserial grpcio protobuf attrs jinja2 pexpect pyyaml requests exceptiongroup pyudev'
/** Without a second address, ser2net cannot resolve its own port, and listens on nothing. */
const IN_NAMESPACE = 'ip link set lo up && ip addr add 127.0.0.2/8 dev lo && exec "$@"'

/** @param {...string} programs */
function need(...programs) {
  const missing = programs.filter((name) => !findProgram(name))
  if (missing.length === 0) return
  console.error(`The labgrid tests need Linux with these on PATH: ${missing.join(', ')}. Install them and try again.`)
  process.exit(2)
}

/** Unpacks labgrid from Debian unstable, with apt state of its own, so that the system is not changed. */
function fetchLabgrid() {
  need('apt-get', 'dpkg-deb', 'micromamba')
  const targets = ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian']
  const [mirror] = execFileSync('apt-get', targets, { encoding: 'utf8' }).split('\n')
  if (!mirror) throw new Error('apt knows no Debian mirror. Run "apt-get update" and try again.')
  rmSync(FOLDER, { recursive: true, force: true })
  const apt = path.join(FOLDER, 'apt')
  for (const folder of ['lists/partial', 'cache/archives/partial'])
    mkdirSync(path.join(apt, folder), { recursive: true })
  writeFileSync(`${apt}/list`, `deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror} sid main\n`)
  const options = [
    `Dir::Etc::SourceList=${apt}/list`,
    'Dir::Etc::SourceParts=-',
    `Dir::State::Lists=${apt}/lists`,
    `Dir::Cache=${apt}/cache`,
  ].flatMap((option) => ['-o', option])
  /** @type {import('node:child_process').ExecFileSyncOptions} */
  const there = { cwd: apt, stdio: 'inherit' }
  execFileSync('apt-get', [...options, '-qq', 'update'], there)
  execFileSync('apt-get', [...options, '-qq', 'download', ...DEBIAN], there)
  for (const file of readdirSync(apt).filter((name) => name.endsWith('.deb')))
    execFileSync('dpkg-deb', ['-x', file, path.join(FOLDER, 'root')], there)
  const create = ['create', '-y', '-q', '-p', path.join(FOLDER, 'py'), '-c', 'conda-forge']
  execFileSync('micromamba', [...create, ...CONDA.split(' ')], there)
  rmSync(apt, { recursive: true })
  writeFileSync(STAMP, '')
}

need('unshare', 'ip', 'ser2net')
const unshare = ['--net', ...(process.getuid?.() === 0 ? [] : ['--map-root-user'])]
if (spawnSync('unshare', [...unshare, 'true']).status !== 0) {
  console.error('The labgrid tests need a network namespace, which this system does not allow. Try them as root.')
  process.exit(2)
}
try {
  if (!existsSync(STAMP)) fetchLabgrid()
} catch (error) {
  console.error(`labgrid could not be fetched. ${error instanceof Error ? error.message : error}`)
  process.exit(2)
}
const askVersion = ['-c', 'from importlib.metadata import version; print(version("labgrid"))']
const version = execFileSync(PYTHON, askVersion, { env: { PYTHONPATH: LIBRARIES }, encoding: 'utf8' }).trim()
console.error(`labgrid ${version}. To fetch a newer one, delete .cache/labgrid.`)

const given = process.argv.slice(2)
// The tests start the built command.
if (given[0] !== '--exec') await setUp()
const vitest = [process.execPath, inRoot('node_modules', 'vitest', 'vitest.mjs'), 'run', '--project', 'labgrid']
const command = given[0] === '--exec' ? given.slice(1) : [...vitest, ...given]
const env = { ...process.env, BENCHGATE_LABGRID: FOLDER }
process.exitCode = (await run(['unshare', ...unshare, 'sh', '-c', IN_NAMESPACE, 'sh', ...command], { env })) ? 0 : 1
