import { readdirSync, readFileSync } from 'node:fs'
import pidtree from 'pidtree'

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

/** All that a process has started, and they in turn, for as long as their parents live. */
export async function descendantsOf(pid: number): Promise<number[]> {
  return process.platform === 'linux' ? linuxDescendantsOf(pid) : pidtree(pid).catch(() => [])
}
