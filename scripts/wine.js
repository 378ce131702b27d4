// Runs the Windows build of Node under Wine, through the program that BENCHGATE_WINE names. docs/contributing.md says
// what that program must do.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { inRoot, npm, run } from './programs.js'

export const WINE = process.platform === 'linux' ? process.env.BENCHGATE_WINE : undefined

export const WINE_NEED = {
  what: "Wine with Windows's Node, Python and git",
  enable: 'BENCHGATE_WINE=LAUNCHER npm run test:wine',
}

/** As the lock file has them: the terminal, and what vitest compiles with. The other native modules hold every system's. */
const NATIVE = [
  'node_modules/@lydell/node-pty-win32-x64',
  'node_modules/vite/node_modules/@rolldown/binding-win32-x64-msvc',
]
const NATIVE_FOLDER = inRoot('.cache', 'windows')

/** @param {...string} parts of a path of Linux's, whose root is Wine's drive Z */
export const onDriveZ = (...parts) => path.win32.join('Z:', ...parts)

/** Wine passes all of its environment on, and reads the names of files in the locale's encoding. */
export function wineEnvironment() {
  const { PATH, HOME, XDG_CACHE_HOME } = process.env
  return {
    PATH,
    HOME,
    ...(XDG_CACHE_HOME && { XDG_CACHE_HOME }),
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    NODE_PATH: onDriveZ(NATIVE_FOLDER, 'node_modules'),
  }
}

const prefixOfWine = () => execFileSync(WINE, ['--prefix'], { env: wineEnvironment(), encoding: 'utf8' }).trim()

/** Fetches the Windows binaries that an install on Linux leaves out. */
export async function fetchNativeModules() {
  // A launcher may install Wine and the compiler at its first call.
  prefixOfWine()
  const { packages } = JSON.parse(readFileSync(inRoot('package-lock.json'), 'utf8'))
  const wanted = NATIVE.map((name) => `${name.split('node_modules/').at(-1)}@${packages[name].version}`)
  const stamp = path.join(NATIVE_FOLDER, 'installed')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted.join('\n')) return
  // Without --force, npm refuses a package for another system.
  const options = ['--force', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  const library = path.join(NATIVE_FOLDER, 'node_modules/@rolldown/binding-win32-x64-msvc/bcryptprimitives.dll')
  const made =
    (await run(npm('install', '--prefix', NATIVE_FOLDER, ...options, ...wanted))) &&
    (await run(['x86_64-w64-mingw32-gcc', '-shared', '-o', library, inRoot('scripts', 'wine-prng.c')]))
  if (made) writeFileSync(stamp, wanted.join('\n'))
}

/** Makes a folder on drive C, with spaces and accents in its name. */
export function folderOnDriveC() {
  const prefix = prefixOfWine()
  const drive = path.join(prefix, 'drive_c')
  const folder = mkdtempSync(path.join(drive, 'Banc d’été '))
  const temp = path.join(folder, 'Données temp')
  mkdirSync(temp)
  /** @param {...string} parts of a path on drive C, as Linux names it */
  const toWindows = (...parts) => path.win32.join('C:\\', path.relative(drive, path.join(...parts)))
  const setTemp = `process.env.TEMP = ${JSON.stringify(toWindows(temp))}`
  return {
    folder,
    temp,
    toWindows,
    /** Starts Node with `temp` as its temporary folder. Wine takes no TEMP from Linux. */
    node: ['node', '--import', `data:text/javascript,${encodeURIComponent(setTemp)}`],
    /** @param {string} file a whole path, as Windows names it */
    toLinux: (file) => path.join(prefix, 'dosdevices', file.slice(0, 2).toLowerCase(), ...file.slice(3).split('\\')),
    /**
     * Makes a pty a COM port, until the function that it gives is called.
     * @param {number} number 50 or more. Wine gives the low numbers to this computer's own ports.
     * @param {string} pty
     */
    plugIn(number, pty) {
      const link = path.join(prefix, 'dosdevices', `com${number}`)
      const unplug = () => rmSync(link, { force: true })
      unplug()
      symlinkSync(pty, link)
      return unplug
    },
    remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }),
  }
}
