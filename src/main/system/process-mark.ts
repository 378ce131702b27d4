import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { descendantsOf, linuxStatusOf } from './process-tree'
import { powerShellArgv } from './windows'

const WINDOWS = process.platform === 'win32'

/** A process, told apart by its start from any later one that is given its id. */
export interface ProcessMark {
  pid: number
  started: string
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

async function startOf(pid: number): Promise<string> {
  // The start is field 22.
  if (process.platform === 'linux') return linuxStatusOf(pid)[19] ?? ''
  const [program = '', ...args] = WINDOWS
    ? powerShellArgv(`(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`)
    : ['/bin/ps', '-o', 'lstart=', '-p', String(pid)]
  const env = { ...process.env, TZ: 'UTC', LC_ALL: 'C' }
  return (await promisify(execFile)(program, args, { env, windowsHide: true })).stdout.trim()
}

/** Null when there is no such process. */
export async function markOf(pid: number): Promise<ProcessMark | null> {
  const started = exists(pid) ? await startOf(pid).catch(() => '') : ''
  return started ? { pid, started } : null
}

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It has gone already.
  }
}

/** Kills a command that leads a process group, with all that it started. A process that only has its id is spared. */
export async function killTree({ pid, started }: ProcessMark): Promise<void> {
  const alive = exists(pid)
  if (alive && (await markOf(pid))?.started !== started) return
  const tree = alive ? [pid, ...(await descendantsOf(pid))] : []
  // A group can outlive its leader, and no new process is given its id until it is empty.
  for (const each of WINDOWS ? tree : [-pid, ...tree]) kill(each)
}
