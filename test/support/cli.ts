import { spawn } from 'node:child_process'
import path from 'node:path'
import * as pty from '@lydell/node-pty'
import { onTestFinished } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { demand } from './demand'
import { until } from './rig'

/** The built command, on one workspace and station, with a clean environment. */
export function commandLine({ root, home }: { root: string; home: string }, variables = {}, installed = ROOT) {
  const bin = path.join(installed, 'bin', 'benchgate.js')
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot ?? '', BENCHGATE_HOME: home, ...variables }

  const start = (...args: string[]) => launch(process.execPath, [bin, ...args])

  function launch(program: string, args: string[]) {
    const child = spawn(program, args, { cwd: root, env, stdio: ['ignore', 'pipe', 'pipe'] })
    onTestFinished(() => void child.kill('SIGKILL'))
    const output = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr']) child[name].on('data', (bytes) => (output[name] += bytes))
    const exited = new Promise((resolve) => child.on('close', resolve)).then((code) => ({
      code,
      ...output,
      json: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : null,
    }))
    return { child, output, exited }
  }

  function onTerminal(...args: string[]) {
    demand('pty')
    const terminal = pty.spawn(process.execPath, [bin, ...args], { cwd: root, env, cols: 200 })
    onTestFinished(() => terminal.kill('SIGKILL'))
    let screen = ''
    let seen = 0
    terminal.onData((text) => (screen += text))
    const exited = new Promise<number>((resolve) =>
      terminal.onExit(({ exitCode, signal }) => resolve(signal ? 128 + signal : exitCode)),
    )
    const type = async (after: string, keys: string) => {
      await until(() => screen.includes(after, seen))
      seen = screen.length
      terminal.write(keys)
    }
    return { terminal, exited, type, screen: () => screen }
  }

  async function approve(...args: string[]) {
    const session = onTerminal('approve', '--operator', 'Operator', '--allow', 'read,write,actuate', ...args)
    await session.type('[y/N]', 'y\r')
    return { code: await session.exited, screen: session.screen() }
  }

  return { start, spawn: launch, onTerminal, approve, run: (...args: string[]) => start(...args).exited }
}
