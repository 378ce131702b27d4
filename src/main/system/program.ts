import type { Readable } from 'node:stream'
import spawn from 'cross-spawn'
import treeKill from 'tree-kill'
import { argvOf, signalGroup } from './command'
import { onlyStdio } from './detach'
import { fence, type Mount } from './linux-sandbox'
import { descendantsOf } from './process-tree'
import { atMost } from './time'

const WINDOWS = process.platform === 'win32'
const GRACE_MS = 2000
/** How long the pipes are read after the exit, in case something that it started still holds them. */
const DRAIN_MS = 1000

/** The code of the error when bubblewrap failed before it started the program. */
export const NO_SANDBOX = 'NO_SANDBOX'

export interface ProgramOptions {
  cwd: string
  env: NodeJS.ProcessEnv
  /** Null runs it unconfined. */
  mounts: Mount[] | null
  /** Standard input is closed after this. */
  input?: string
  /** Interrupts it, and ends its whole process tree if it has not gone two seconds later. */
  signal?: AbortSignal
  stdout(text: string): void
  stderr(text: string): void
}

/**
 * Runs a program on pipes, and gives its exit code, or null if a signal ended it. Text goes to the system's shell, and
 * a list is a program and its arguments. Nothing that it started is left running, except that, unconfined, a process
 * which has left both its group and its parent cannot be found.
 */
export async function runProgram(command: string | string[], options: ProgramOptions): Promise<number | null> {
  const { cwd, env, mounts, input = '', signal } = options
  if (signal?.aborted) return null
  const argv = Array.isArray(command) ? command : argvOf(command)
  const [program = '', ...args] = mounts ? fence(argv, mounts, cwd) : argv
  // The fourth is for bubblewrap's report.
  const stdio = mounts ? onlyStdio(['pipe', 'pipe', 'pipe', 'pipe']) : 'pipe'
  const child = spawn(program, args, { cwd, env, stdio, detached: !WINDOWS, windowsHide: true })
  let info = ''
  ;(child.stdio[3] as Readable | undefined)?.on('data', (bytes) => (info += String(bytes)))
  child.stdout?.setEncoding('utf8').on('data', options.stdout)
  child.stderr?.setEncoding('utf8').on('data', options.stderr)
  let complaint = ''
  child.stderr?.on('data', (text: string) => (complaint = (complaint + text).slice(-1000)))
  child.stdin?.on('error', () => {}).end(input)

  const closed = new Promise((resolve) => child.once('close', resolve))
  const exited = new Promise<number | null>((resolve, reject) => child.once('exit', resolve).once('error', reject))
  const { pid } = child
  if (pid === undefined) return exited

  // Bubblewrap takes its namespace with it. Without it, those who have left the group are found by their parents.
  const strays = new Set<number>()
  const findStrays = async (): Promise<void> => {
    for (const each of mounts ? [] : await descendantsOf(pid)) strays.add(each)
  }
  const kill = (): void => [pid, ...strays].forEach((each) => signalGroup(each, 'SIGKILL'))
  const stop = async (): Promise<void> => {
    // Windows has no signal to send down a pipe, and the tree can be walked only while its root is alive.
    if (WINDOWS) return new Promise((resolve) => treeKill(pid, 'SIGKILL', () => resolve()))
    await findStrays()
    signalGroup(Number(/"child-pid": (\d+)/.exec(info)?.[1] ?? pid), 'SIGINT')
    await atMost(GRACE_MS, exited)
    if (child.exitCode === null && child.signalCode === null) await findStrays()
    kill()
  }
  let stopping: Promise<void> | undefined
  const interrupt = (): void => void (stopping = stop())
  signal?.addEventListener('abort', interrupt, { once: true })
  try {
    await exited
  } finally {
    signal?.removeEventListener('abort', interrupt)
    await stopping
    if (!WINDOWS) kill()
    await atMost(DRAIN_MS, closed)
    for (const stream of child.stdio) stream?.destroy()
  }
  if (mounts && child.exitCode === 1 && !stopping && !info.includes('"exit-code"')) {
    const code = /^bwrap: execvp .*: No such file/m.test(complaint) ? 'ENOENT' : NO_SANDBOX
    throw Object.assign(new Error(complaint.trim()), { code })
  }
  return child.exitCode
}
