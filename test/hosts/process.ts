import type { ChildProcess } from 'node:child_process'

/** What a program needs to run at all. */
const INHERITED = /^(PATH|PATHEXT|SystemRoot|ComSpec|TEMP|TMP|TMPDIR)$/i
/** What it needs to open a window. */
export const GRAPHICAL = /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|ELECTRON_OVERRIDE_DIST_PATH)$/

/** An environment that holds nothing of this user's, with the station in `home`. */
export function cleanEnvironment(home: string, also = INHERITED): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => INHERITED.test(name) || also.test(name))
  return { ...Object.fromEntries(kept), HOME: home, USERPROFILE: home, BENCHGATE_HOME: home }
}

/** Keeps all that a process prints. */
export function watch(child: ChildProcess) {
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (bytes) => (output += bytes))
  const exited = new Promise<number | null>((resolve) => child.on('close', resolve))
  const printed = (pattern: RegExp) =>
    new Promise<string>((resolve, reject) => {
      const look = () => pattern.test(output) && resolve(pattern.exec(output)[0])
      for (const stream of [child.stdout, child.stderr]) stream.on('data', look)
      look()
      void exited.then(() => reject(new Error(`It ended without printing ${pattern}:\n${output}`)))
    })
  return { child, exited, printed, output: () => output }
}

export const ADDRESS = /http:\/\/127\.0\.0\.1:\d+\/#[\w-]+/
