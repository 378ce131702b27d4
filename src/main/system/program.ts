import type { Readable } from 'node:stream'
import { argvOf } from './command'
import { receivePorts, type ServedPorts, withPorts } from './linux-offline'
import { fence, type Mount } from './linux-sandbox'
import { descendantsOf, kill, killTree } from './process-tree'
import { onlyStdio, type ProgramResult, spawn } from './spawn'
import { atMost } from './time'

const WINDOWS = process.platform === 'win32'
/** The pipes carry UTF-8. On Windows, Python would use the old code page there, and fail at the first Ω that it prints. */
const PIPE_ENCODING = WINDOWS ? { PYTHONIOENCODING: 'utf-8' } : {}
const GRACE_MS = 2000
/** How long the pipes are read after the exit, in case something that it started still holds them. */
const DRAIN_MS = 1000
/** Of a stream that is longer than this, only the end is kept. */
const KEPT_CHARS = 2 ** 26

/** The code of the error when bubblewrap failed before it started the program. */
export const NO_SANDBOX = 'NO_SANDBOX'

export interface ProgramOptions {
  cwd: string
  env: NodeJS.ProcessEnv
  /** Null runs it unconfined. */
  mounts: Mount[] | null
  /** When confined, a network of its own: with nothing on it, or with these ports. By default it has this computer's. */
  network?: 'none' | ServedPorts
  /** Standard input is closed after this. */
  input?: string | Readable
  /** Interrupts it, and ends its whole process tree if it has not gone two seconds later. */
  signal?: AbortSignal
  /** Each takes a stream as it comes, and leaves it empty in the result. */
  stdout?(text: string): void
  stderr?(text: string): void
}

/**
 * Runs a program on pipes. Text goes to the system's shell, and a list is a program and its arguments.
 * Nothing that it started is left running, except that, unconfined, a process which has left both its group and its
 * parent cannot be found.
 */
export async function runProgram(command: string | string[], options: ProgramOptions): Promise<ProgramResult> {
  const { cwd, env, mounts, network, input = '', signal } = options
  const result: ProgramResult = { code: null, stdout: '', stderr: '' }
  if (signal?.aborted) return result
  const keep = (stream: 'stdout' | 'stderr') => (text: string) => {
    result[stream] += text
    if (result[stream].length > KEPT_CHARS) result[stream] = result[stream].slice(-KEPT_CHARS / 2)
  }
  const argv = Array.isArray(command) ? command : argvOf(command)
  const served = mounts && typeof network === 'object' ? network : null
  // The fourth is for bubblewrap's report.
  const stdio = mounts ? onlyStdio(['pipe', 'pipe', 'pipe', 'pipe', ...(served ? (['ipc'] as const) : [])]) : 'pipe'
  const line = mounts ? fence(served ? withPorts(argv, served.ports) : argv, mounts, cwd, !!network) : argv
  const child = spawn(line, { cwd, env: { ...PIPE_ENCODING, ...env }, stdio, detached: !WINDOWS })
  if (served) receivePorts(child, served)
  let info = ''
  ;(child.stdio[3] as Readable | undefined)?.on('data', (bytes) => (info += String(bytes)))
  child.stdout?.setEncoding('utf8').on('data', options.stdout ?? keep('stdout'))
  child.stderr?.setEncoding('utf8').on('data', options.stderr ?? keep('stderr'))
  let errorText = ''
  child.stderr?.on('data', (text: string) => (errorText = (errorText + text).slice(-1000)))
  if (typeof input === 'string') child.stdin?.end(input)
  else if (child.stdin) input.pipe(child.stdin)

  // The child's own `close` never comes once its channel was disconnected from this side.
  const printing = child.stdio.slice(1).filter((stream) => !!stream)
  const closed = Promise.all(printing.map((stream) => new Promise((resolve) => stream.once('close', resolve))))
  const exited = new Promise<number | null>((resolve, reject) => child.once('exit', resolve).once('error', reject))
  const { pid } = child
  if (pid === undefined) return { ...result, code: await exited }

  const stop = async (): Promise<void> => {
    // Windows has no signal to send down a pipe, and the tree can be walked only while its root is alive.
    if (WINDOWS) return killTree(pid)
    // Bubblewrap takes its namespace with it. Without it, descendants are listed now, while their parents are alive.
    const descendants = mounts ? [] : await descendantsOf(pid)
    kill(-Number(/"child-pid": (\d+)/.exec(info)?.[1] ?? pid), 'SIGINT')
    await atMost(GRACE_MS, exited)
    if (child.exitCode === null && child.signalCode === null) await killTree(pid)
    for (const each of descendants) kill(-each)
  }
  let stopping: Promise<void> | undefined
  const interrupt = (): void => {
    stopping = stop()
  }
  signal?.addEventListener('abort', interrupt, { once: true })
  try {
    await exited
  } finally {
    signal?.removeEventListener('abort', interrupt)
    await stopping
    if (!WINDOWS) kill(-pid)
    await atMost(DRAIN_MS, closed)
    for (const stream of child.stdio) stream?.destroy()
  }
  if (mounts && child.exitCode === 1 && !stopping && !info.includes('"exit-code"')) {
    const code = /^bwrap: execvp .*: No such file/m.test(errorText) ? 'ENOENT' : NO_SANDBOX
    throw Object.assign(new Error(errorText.trim()), { code })
  }
  return { ...result, code: child.exitCode }
}
