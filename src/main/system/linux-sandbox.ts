import { execFile } from 'node:child_process'
import os from 'node:os'
import { promisify } from 'node:util'

/** What a confined command sees of the devices and the station. The network stays as it is. */
export interface Confinement {
  /** Device nodes, each with the path that it is shown at. */
  nodes: { from: string; at: string }[]
  writable: string[]
  readOnly: string[]
  hidden: string[]
}

const BASE = [
  ...['--unshare-user', '--unshare-pid', '--cap-drop', 'ALL', '--die-with-parent', '--new-session'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
]

let available: Promise<boolean> | undefined

/** Bubblewrap may be missing, or forbidden to make namespaces, so it is tried once. */
export function canConfine(): Promise<boolean> {
  if (process.platform !== 'linux') return Promise.resolve(false)
  return (available ??= promisify(execFile)('bwrap', [...BASE, '/bin/sh', '-c', ':'], { cwd: os.tmpdir() }).then(
    () => true,
    () => false,
  ))
}

/** A command line that runs another under bubblewrap, which writes the sandbox's process id to `infoFile`. */
export function confine(
  argv: string[],
  { nodes, writable, readOnly, hidden }: Confinement,
  infoFile: string,
): string[] {
  const options = [
    ...BASE,
    ...writable.flatMap((folder) => ['--bind-try', folder, folder]),
    ...readOnly.flatMap((folder) => ['--ro-bind-try', folder, folder]),
    ...hidden.flatMap((folder) => ['--tmpfs', folder]),
    // Nothing can be created in the sandbox's own /dev/pts, so a pty needs a plain folder there.
    ...(nodes.some(({ at }) => at.startsWith('/dev/pts/')) ? ['--tmpfs', '/dev/pts'] : []),
    ...nodes.flatMap(({ from, at }) => ['--dev-bind-try', from, at]),
  ]
  // A pty passes on no descriptor but its own, so a shell opens the one for --info-fd. Its script is constant.
  return ['/bin/sh', '-c', 'exec "$@" 9>"$0"', infoFile, 'bwrap', '--info-fd', '9', ...options, '--', ...argv]
}
