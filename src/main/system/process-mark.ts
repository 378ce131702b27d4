import { kill, killTree, linuxStatusOf } from './process-tree'
import { runUtility } from './spawn'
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
  const argv = WINDOWS
    ? powerShellArgv(`(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`)
    : ['/bin/ps', '-o', 'lstart=', '-p', String(pid)]
  const env = { ...process.env, TZ: 'UTC', LC_ALL: 'C' }
  return (await runUtility(argv, { env })).stdout.trim()
}

/** Null when there is no such process. */
export async function markOf(pid: number): Promise<ProcessMark | null> {
  // The process may exit between the two questions.
  const started = exists(pid) ? await startOf(pid).catch(() => '') : ''
  return started ? { pid, started } : null
}

/** Kills a marked process's tree. A later process that has been given the same id is left alone. */
export async function killMarked({ pid, started }: ProcessMark): Promise<void> {
  if (exists(pid)) {
    if ((await markOf(pid))?.started === started) await killTree(pid)
  } else if (!WINDOWS) {
    // A group can outlive its leader, and no new process is given its id until it is empty.
    kill(-pid)
  }
}
