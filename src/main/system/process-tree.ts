import { readdirSync, readFileSync } from 'node:fs'
import pidtree from 'pidtree'
import { runUtility } from './spawn'
import { inSystem32 } from './windows'

/** proc(5): the fields of a process's status from the third on. The second is a name that may hold anything. */
export function linuxStatusOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)?.split(' ') ?? []
  } catch {
    // It has gone already.
    return []
  }
}

/** The library would run `ps`, which a small Linux lacks, and which PATH may find in a folder that an agent writes. */
function linuxDescendantsOf(root: number): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger)
  const parents = new Map(pids.map((pid) => [pid, Number(linuxStatusOf(pid)[1])]))
  const tree = new Set([root])
  for (const parent of tree) for (const pid of pids) if (parents.get(pid) === parent) tree.add(pid)
  return [...tree].slice(1)
}

/** A process's children, their children, and so on. One whose parent has exited cannot be found. */
export async function descendantsOf(pid: number): Promise<number[]> {
  // pidtree rejects when the process has gone.
  return process.platform === 'linux' ? linuxDescendantsOf(pid) : pidtree(pid).catch(() => [])
}

/** Signals a process or, given the negative of its leader's id, a process group. */
export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal)
  } catch {
    // It has gone already.
  }
}

/** Kills a running process that leads a group: the group, and any descendant that has left it. */
export async function killTree(pid: number): Promise<void> {
  if (process.platform === 'win32') {
    const ended = await runUtility([inSystem32('taskkill.exe'), '/pid', String(pid), '/T', '/F']).catch(() => null)
    // Where taskkill is missing, forbidden or fails, the process itself can still be ended.
    if (ended?.code !== 0) kill(pid)
    return
  }
  for (const each of [pid, ...(await descendantsOf(pid))]) {
    kill(-each)
    kill(each)
  }
}
