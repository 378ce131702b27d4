import { mkdtemp, rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { readText } from './files'
import { type Launched, launchOffline, type Offline } from './linux-offline'
import { type Confinement, confine } from './linux-sandbox'
import { kill, killTree } from './process-tree'
import { atMost } from './time'
import { onConsole, powerShellArgv } from './windows'

const WINDOWS = process.platform === 'win32'
const KILL_WAIT_MS = 3000
const TERMINAL = { cols: 200, rows: 50 }

export interface CommandOptions {
  cwd: string
  env: NodeJS.ProcessEnv
  confinement: Confinement | Offline | null
  output(text: string): void
}

export interface RunningCommand {
  pid: number
  /** Its exit code, or 128 plus the signal that ended it. Nothing that it started is left by then. */
  exited: Promise<number>
  type(text: string): void
  /** Sends Ctrl+C, and ends the whole process tree if it has not gone when the grace period is over. */
  stop(graceMs: number): Promise<void>
}

/** Text goes to the system's shell, as its author wrote it for one. A list is a program and its arguments. */
export function argvOf(command: string | string[]): string[] {
  if (Array.isArray(command)) return WINDOWS ? command : ['/bin/sh', '-c', 'exec "$@"', 'sh', ...command]
  if (WINDOWS) return powerShellArgv(command)
  // With several lines, stop at the first that fails. Otherwise the last line's exit code could hide a failure.
  const options = command.trim().includes('\n') ? '-ec' : '-c'
  // The trap makes the shell outlive Ctrl+C until the program has cleaned up, and start nothing more.
  return ['/bin/sh', options, `trap 'exit 130' INT\n${command}`]
}

async function launch(
  given: string[],
  { cwd, env, output }: CommandOptions,
  confinement: Confinement | null,
): Promise<Launched> {
  const { spawn } = await import('@lydell/node-pty')
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'benchgate-command-'))
  const infoFile = path.join(scratch, 'sandbox.json')
  const argv = confinement ? confine(given, confinement, infoFile) : given
  const [program, args] = WINDOWS ? await onConsole(argv, cwd, env) : [argv[0] ?? '', argv.slice(1)]
  const child = spawn(program, args, { cwd, env, name: 'dumb', ...TERMINAL })
  child.onData(output)
  return {
    pid: child.pid,
    exited: new Promise<number>((resolve) => {
      child.onExit(({ exitCode, signal }) => resolve(signal ? 128 + signal : exitCode))
    }).finally(() => rm(scratch, { recursive: true, force: true, maxRetries: 3 })),
    write: (text) => child.write(text),
    report: async () => (confinement && (await readText(infoFile))) || '',
  }
}

/** Runs a command on a terminal of its own, so that it prints as it goes and can be typed at. */
export async function startCommand(command: string | string[], options: CommandOptions): Promise<RunningCommand> {
  const { confinement } = options
  const child =
    confinement && 'ports' in confinement
      ? await launchOffline(argvOf(command), { ...options, terminal: TERMINAL }, confinement)
      : await launch(argvOf(command), options, confinement)

  let running = true
  const exited = child.exited.finally(() => {
    running = false
    if (!WINDOWS) kill(-child.pid)
  })

  // Ctrl+C on the terminal would end bubblewrap itself, and the command with it, before any cleanup.
  const interrupt = async (): Promise<void> => {
    if (!running) return
    if (WINDOWS) return child.write('\x03')
    kill(-Number(/"child-pid": (\d+)/.exec(await child.report())?.[1] ?? child.pid), 'SIGINT')
  }

  return {
    pid: child.pid,
    exited,
    type: (text) => {
      if (text.includes('\x03')) void interrupt()
      else if (running) child.write(text.replace(/\r?\n/g, '\r'))
    },
    stop: async (graceMs) => {
      await interrupt()
      await atMost(graceMs, exited)
      if (running) await killTree(child.pid)
      await atMost(KILL_WAIT_MS, exited)
    },
  }
}
