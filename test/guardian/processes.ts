import { readdirSync, readFileSync } from 'node:fs'

function argvOf(pid: number | string) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')
  } catch {
    return ['']
  }
}

/** One that has died and not been reaped has no arguments. */
export const isRunning = (pid: number) => argvOf(pid)[0] !== ''

export const processesWith = (holds: (argv: string[]) => boolean) =>
  readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && holds(argvOf(name)))
    .map(Number)

/** The pids of a workspace's guardians (`guard`), and of the processes that start them (`start`). */
export function guardiansOf(root: string, role?: 'start' | 'guard') {
  const isOne = ([, script, given, charge]: string[]) =>
    script?.endsWith('guardian.js') && (role ?? given) === given && charge?.includes(JSON.stringify(root))
  return processesWith(isOne)
}
