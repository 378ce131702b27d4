import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import * as pty from '@lydell/node-pty'
import { expect, onTestFinished } from 'vitest'
import { inRoot, ROOT } from '../../scripts/programs.js'
import { folderOnDriveC, WINE, wineEnvironment } from '../../scripts/wine.js'

/** Benchgate under Wine, laid out as its installer does it but without Electron, and with a station of its own. */
export async function installedUnderWine() {
  const drive = folderOnDriveC()
  onTestFinished(drive.remove)
  const { folder, temp, toWindows } = drive
  const [root, home] = [path.join(folder, 'Projet n° 1'), path.join(folder, 'Poste de René')]
  mkdirSync(root)
  const env = { ...wineEnvironment(), BENCHGATE_HOME: toWindows(home) }
  let started = 0

  /** Node under Wine cannot write to a pipe of Linux's, so the output goes to files. */
  async function run(...argv: string[]) {
    const files = ['out', 'err'].map((name) => path.join(temp, `${++started}.${name}`))
    const streams = files.map((file) => openSync(file, 'a'))
    const child = spawn(WINE, argv, { cwd: root, env, stdio: ['ignore', ...streams] })
    streams.forEach((stream) => closeSync(stream))
    onTestFinished(() => void child.kill('SIGKILL'))
    const [code] = await once(child, 'exit')
    const [stdout, stderr] = files.map((file) => readFileSync(file, 'utf8'))
    return { code, stdout, stderr }
  }

  const node = (await run('node', '-p', 'process.execPath')).stdout.trim()
  mkdirSync(path.join(folder, 'resources'))
  symlinkSync(ROOT, path.join(folder, 'resources', 'app'))
  symlinkSync(drive.toLinux(path.win32.dirname(node)), path.join(folder, 'resources', 'node'))
  symlinkSync(inRoot('packaging', 'windows'), path.join(folder, 'resources', 'bin'))

  async function benchgate(...args: string[]) {
    const { code, stdout, stderr } = await run(
      ...drive.node,
      toWindows(folder, 'resources/app/bin/benchgate.js'),
      ...args,
      '--json',
    )
    return { code, stderr, ...(stdout && JSON.parse(stdout)) }
  }

  /** Runs benchgate.cmd on a console, and answers yes. */
  async function atConsole(...args: string[]) {
    const withCommand = { ...env, WINEPATH: toWindows(folder, 'resources/bin') }
    // Wine's console does its own line editing, and takes only CR for Enter.
    const argv = ['-c', 'stty raw -echo && exec "$@"', 'sh', WINE, 'cmd', '/c', 'benchgate', ...args]
    const terminal = pty.spawn('/bin/sh', argv, { cwd: root, env: withCommand, cols: 200 })
    onTestFinished(() => terminal.kill('SIGKILL'))
    let [printed, code] = ['', null]
    terminal.onData((text) => (printed += text))
    terminal.onExit(({ exitCode }) => (code = exitCode))
    const screen = () => stripVTControlCharacters(printed)
    await expect.poll(screen).toContain('[y/N]')
    terminal.write('y\r')
    await expect.poll(() => (code === null ? screen() : 'ended')).toBe('ended')
    return { code, screen: screen() }
  }

  return { ...drive, root, home, run, benchgate, atConsole }
}
