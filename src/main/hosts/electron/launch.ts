import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { hasCode, readText } from '../../system/files'
import { spawn } from '../../system/spawn'
import type { Installation } from '../host'
import { END_MESSAGE, ENDING_SIGNALS, STARTED_MESSAGE } from './channels'

export type Launch = { exitCode: number } | { unavailable: string }

/** The executable of a packaged app, which keeps its code in resources/app. Null for any other installation. */
function packagedRuntime(root: string): string | null {
  if (!/[\\/]resources[\\/]app[\\/]?$/i.test(root)) return null
  if (process.versions.electron) return process.execPath
  // On Windows the command runs on a Node of its own.
  const executable = path.resolve(root, '..', '..', 'Benchgate.exe')
  return existsSync(executable) ? executable : null
}

export const isPackaged = (root: string): boolean => packagedRuntime(root) !== null

/** Finds Electron's executable as the `electron` package does, since loading that package would download it. */
export async function findRuntime(root: string): Promise<string | null> {
  const packaged = packagedRuntime(root)
  if (packaged) return packaged
  const installed = electronPackage(root)
  const folder = process.env.ELECTRON_OVERRIDE_DIST_PATH || (installed && path.join(installed, 'dist'))
  if (!folder) return null
  const recorded = installed && (await readText(path.join(installed, 'path.txt')))
  const executable = path.resolve(folder, recorded || (process.platform === 'win32' ? 'electron.exe' : 'electron'))
  return existsSync(executable) ? executable : null
}

export function electronPackage(root: string): string | null {
  try {
    return path.dirname(createRequire(path.join(root, 'package.json')).resolve('electron/package.json'))
  } catch (error) {
    if (hasCode(error, 'MODULE_NOT_FOUND')) return null
    throw error
  }
}

export function hasDisplay(): boolean {
  return ['win32', 'darwin'].includes(process.platform) || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/** Opens the console in a window, from plain Node, and settles when that has closed. */
export async function launchWindow({ root }: Installation, args: string[]): Promise<Launch> {
  const runtime = await findRuntime(root)
  if (!runtime) return { unavailable: 'no Electron runtime' }
  if (!hasDisplay()) return { unavailable: 'no display' }

  // Chromium refuses to sandbox itself as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const child = spawn([runtime, ...(isPackaged(root) ? [] : [root]), ...flags, ...args], {
    // Editors built on Electron leave ELECTRON_RUN_AS_NODE set in their terminals.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, ELECTRON_NO_ATTACH_CONSOLE: '1' },
    stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
    // Otherwise Ctrl+C, or this process's death on Windows, would kill the window before it made the bench safe.
    detached: true,
    windowsHide: false,
  })

  let started = false
  let interrupted = false
  let complaints = ''
  child.on('message', (message) => (started ||= message === STARTED_MESSAGE))
  child.stderr?.on('data', (bytes: Buffer) =>
    started ? process.stderr.write(bytes) : (complaints += bytes.toString()),
  )

  // A message, because on Windows sending any signal kills outright.
  const forward = (): void => {
    interrupted = true
    if (child.connected) child.send(END_MESSAGE, () => {})
  }
  for (const signal of ENDING_SIGNALS) process.on(signal, forward)

  const exitCode = await new Promise<number>((resolve) => {
    child.on('error', (error) => (complaints += error.message))
    child.on('close', (code) => resolve(code ?? 1))
  })
  for (const signal of ENDING_SIGNALS) process.off(signal, forward)
  return started || interrupted ? { exitCode } : { unavailable: cannotStart(complaints) }
}

function cannotStart(complaints: string): string {
  // Chromium begins each line with a bracketed process id and source position.
  const lines = complaints.split('\n').map((line) => line.replace(/^\[.*?\]/, '').trim())
  const cause = lines.find((line) => /error|missing|sandbox/i.test(line)) ?? lines.find(Boolean)
  return `the Electron runtime cannot start${cause ? `: ${cause.slice(0, 200)}` : ''}`
}
