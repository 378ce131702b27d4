import { existsSync } from 'node:fs'
import path from 'node:path'
import { hasAgents } from '../../scripts/agents.js'
import { findProgram, ROOT } from '../../scripts/programs.js'
import { hasRelease } from '../../scripts/release.js'
import { WINE, WINE_NEED } from '../../scripts/wine.js'
import { findRuntime, hasDisplay } from '../../src/main/hosts/electron/launch'
import { canConfine } from '../../src/main/system/linux-sandbox'

const CONFINES = await canConfine()
const ELECTRON = await findRuntime(ROOT)

/** Any browser built on Chromium will do, and Windows comes with one. */
export const CHROMIUM =
  ['chromium', 'chromium-browser', 'google-chrome', 'chromium-headless-shell'].map(findProgram).find(Boolean) ??
  [
    path.join(process.env['ProgramFiles(x86)'] ?? '/', 'Microsoft/Edge/Application/msedge.exe'),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ].find(existsSync)

export const PYARROW = path.join(ROOT, '.cache/pyarrow/bin/python')

export const PYTHON = path.join(ROOT, '.cache/python/bin/python')

export const VXI11_SERVER = path.join(ROOT, '.cache/vxi11/server')

export const NODE_26 = path.join(ROOT, '.cache/node26/bin/node')

export const SSHD = '/usr/sbin/sshd'

export const PWSH = findProgram('pwsh') ?? path.join(ROOT, '.cache/powershell/bin/pwsh')

const posix = () => process.platform !== 'win32'

/** What a test may need beyond Node: what it is, how to tell that it is here, and the command that provides it. */
const NEEDS = {
  // The tests' instruments rely on how Linux's ptys behave.
  pty: { what: 'ptys', met: () => process.platform === 'linux', enable: 'wsl npm test' },
  serial: {
    what: 'ptys as serial ports',
    met: () => process.platform === 'linux' || process.env.BENCHGATE_WINE_PORTS,
    enable: 'wsl npm test',
  },
  wine: { ...WINE_NEED, met: () => WINE },
  windowsPython: { what: 'Python', met: () => findProgram('python'), enable: 'winget install Python.Python.3.12' },
  // Wine makes no junctions.
  links: { what: 'links to folders', met: () => !process.env.BENCHGATE_WINE_PORTS, enable: 'npm test' },
  posix: { what: 'sh, signals and file modes', met: posix, enable: 'wsl npm test' },
  linux: { what: "Linux's /proc", met: () => process.platform === 'linux', enable: 'wsl npm test' },
  git: {
    what: 'git',
    met: () => findProgram('git'),
    enable: posix() ? 'sudo apt-get install git' : 'winget install Git.Git',
  },
  gh: {
    what: "GitHub's CLI and openssl, on Linux",
    met: () => process.platform === 'linux' && findProgram('gh') && findProgram('openssl'),
    enable: 'sudo apt-get install gh openssl',
  },
  openssl: { what: 'openssl', met: () => findProgram('openssl'), enable: 'sudo apt-get install openssl' },
  udev: {
    what: 'udevadm',
    met: () => process.platform !== 'linux' || findProgram('udevadm'),
    enable: 'sudo apt-get install udev',
  },
  pyserial: {
    what: 'pyserial',
    met: () => existsSync('/usr/lib/python3/dist-packages/serial'),
    enable: 'sudo apt-get install python3-serial',
  },
  pyvisa: {
    what: 'pyvisa-py',
    met: () => existsSync('/usr/lib/python3/dist-packages/pyvisa_py'),
    enable: 'sudo apt-get install python3-pyvisa-py python3-serial',
  },
  pymodbus: {
    what: 'pymodbus',
    met: () => existsSync('/usr/lib/python3/dist-packages/pymodbus'),
    enable: 'sudo apt-get install python3-pymodbus python3-serial-asyncio',
  },
  coverage: {
    what: 'coverage.py',
    met: () => existsSync('/usr/lib/python3/dist-packages/coverage'),
    enable: 'sudo apt-get install python3-coverage',
  },
  node26: {
    what: 'Node 26',
    met: () => existsSync(NODE_26),
    enable: 'micromamba create -y -p ./.cache/node26 -c conda-forge nodejs=26',
  },
  ser2net: {
    what: 'ser2net',
    met: () => existsSync('/usr/sbin/ser2net'),
    enable: 'sudo apt-get install ser2net',
  },
  ssh: {
    what: "OpenSSH's server and client",
    met: () => existsSync(SSHD) && findProgram('ssh'),
    enable: 'sudo apt-get install openssh-server openssh-client',
  },
  vxi11: { what: 'a VXI-11 server', met: () => existsSync(VXI11_SERVER), enable: 'scripts/vxi11-server' },
  portMapper: {
    what: 'rpcbind, as root',
    met: () => existsSync('/usr/sbin/rpcbind') && findProgram('ip') && process.getuid?.() === 0,
    enable: 'sudo apt-get install rpcbind iproute2; sudo npm run test:slow',
  },
  sigrok: { what: 'sigrok-cli', met: () => findProgram('sigrok-cli'), enable: 'sudo apt-get install sigrok-cli' },
  bubblewrap: { what: 'bubblewrap', met: () => CONFINES, enable: 'sudo apt-get install bubblewrap' },
  namespaces: {
    what: 'bubblewrap, and ip for a network of its own',
    met: () => CONFINES && findProgram('ip') && findProgram('unshare'),
    enable: 'sudo apt-get install bubblewrap iproute2',
  },
  agents: { what: "the tests' own agent CLIs", met: hasAgents, enable: 'node scripts/agents.js' },
  release: { what: 'a build of the last release', met: hasRelease, enable: 'node scripts/release.js' },
  pyarrow: {
    what: 'pyarrow',
    met: () => existsSync(PYARROW),
    enable: 'micromamba create -y -p ./.cache/pyarrow -c conda-forge pyarrow-core',
  },
  python: {
    what: 'Python with pytest, PyVISA and PyMeasure',
    met: () => existsSync(PYTHON),
    enable:
      'micromamba create -y -p ./.cache/python -c conda-forge python=3.12 pymeasure pyvisa pyserial pymodbus pytest ruff mypy setuptools wheel pip',
  },
  powershell: {
    what: 'PowerShell',
    met: () => !posix() || existsSync(PWSH),
    enable: 'micromamba create -y -p ./.cache/powershell -c conda-forge powershell',
  },
  usbGuest: {
    what: 'QEMU on Debian for x86-64',
    met: () =>
      process.arch === 'x64' &&
      ['qemu-system-x86_64', 'busybox', 'kmod', 'udevadm', 'apt-get'].every((program) => findProgram(program)),
    enable: 'sudo apt-get install qemu-system-x86 busybox-static kmod udev libusb-1.0-0',
  },
  chromium: { what: 'Chromium', met: () => CHROMIUM, enable: 'sudo apt-get install chromium' },
  electron: { what: "Electron's runtime", met: () => ELECTRON, enable: 'npx install-electron' },
  display: { what: 'a display', met: hasDisplay, enable: 'sudo apt-get install xvfb xauth' },
}

export type Need = keyof typeof NEEDS

/** Arguments for Playwright's `test.skip(...lacks('pty'))`. `npm test` prints the reason. */
export function lacks(...wanted: Need[]): [boolean, string] {
  const unmet = wanted.map((name) => NEEDS[name]).filter(({ met }) => !met())
  return [unmet.length > 0, `needs ${unmet.map(({ what, enable }) => `${what} (${enable})`).join(' and ')}`]
}

/** The first arguments of a vitest suite or test: `describe(...needs('a serial port', 'pty'), () => {})`. */
export function needs(title: string, ...wanted: Need[]): [string, { skip?: true }] {
  const [lacking, reason] = lacks(...wanted)
  return lacking ? [`${title} [${reason}]`, { skip: true }] : [title, {}]
}
