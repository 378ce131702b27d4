import { type ChildProcess, spawn } from 'node:child_process'
import { openSync } from 'node:fs'
import os from 'node:os'
import { inheritedDescriptors } from './linux-sandbox'

type Stdio = 'pipe' | 'ignore' | number

let nothing: number | undefined

/** The given streams, and /dev/null in the place of all else that a child would inherit. */
export function onlyStdio(own: Stdio[]): Stdio[] {
  const inherited = process.platform === 'linux' ? inheritedDescriptors() : []
  return Array.from(
    { length: Math.max(own.length - 1, ...inherited) + 1 },
    (_, fd) => own[fd] ?? (inherited.includes(fd) ? (nothing ??= openSync('/dev/null', 'r')) : 'ignore'),
  )
}

/** Starts a helper in a session of its own. It holds nothing of this process's but `stdio`, and keeps no folder in use. */
export function detach([program = '', ...args]: string[], stdio: Stdio[], env = process.env): ChildProcess {
  const child = spawn(program, args, {
    cwd: os.tmpdir(),
    env,
    stdio: onlyStdio(stdio),
    detached: true,
    windowsHide: true,
  })
  child.on('error', () => {}).unref()
  return child
}
