import { realpath } from 'node:fs/promises'
import path from 'node:path'
import { watch } from 'chokidar'
import { inWorker } from '../system/worker'

const QUIET_MS = 100
/** A file that is written without pause must not hold back the news of the others. */
const LONGEST_WAIT_MS = 1000

const IGNORED =
  /(^|\/)(\.git|node_modules|\.?venv|site-packages|__pycache__|\.(\w+_)?cache|\.tox|\.nox|\.ipynb_checkpoints|\.benchgate-[\w-]+\.md)(\/|$)|^(records\/ledger|outputs\/runs)(\/|$)/i

/** Calls `ready` once it is watching, and watches until that settles. */
async function watchFiles(root: string, changed: () => unknown, ready: () => Promise<void>): Promise<void> {
  const top = await realpath(root)
  let timer: NodeJS.Timeout | undefined
  let dueBy = Infinity
  const notice = (): void => {
    clearTimeout(timer)
    dueBy = Math.min(dueBy, performance.now() + LONGEST_WAIT_MS)
    const waitMs = Math.max(0, Math.min(QUIET_MS, dueBy - performance.now()))
    timer = setTimeout(() => {
      dueBy = Infinity
      // It fails only if the watch has been closed meanwhile.
      Promise.resolve(changed()).catch(() => {})
    }, waitMs)
  }
  const watcher = watch(top, {
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    ignored: (file, stats) =>
      IGNORED.test(path.relative(top, file).split(path.sep).join('/')) ||
      (stats !== undefined && !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink()),
  })
  // After an error a change may have been missed, so it counts as one.
  watcher.on('error', notice)
  await new Promise<void>((resolve) => watcher.once('ready', resolve))
  // The first scan announces each link that it finds, whatever `ignoreInitial` says.
  watcher.on('all', notice)
  await ready()
  const closing = watcher.close()
  watcher.on('error', () => undefined)
  clearTimeout(timer)
  await closing
}

const worker = inWorker({ watchFiles })

/** Calls `changed` soon after any file in the workspace changes, once for a burst of changes. */
export function watchWorkspace(root: string, changed: () => void): Promise<{ close(): Promise<void> }> {
  let end = (): void => {}
  const ended = new Promise<void>((resolve) => (end = resolve))
  let watching: Promise<void>
  const close = (): Promise<void> => {
    end()
    return watching
  }
  return new Promise((resolve, reject) => {
    const begin = (): void => {
      let wasReady = false
      const ready = (): Promise<void> => {
        wasReady = true
        resolve({ close })
        return ended
      }
      // A worker that dies takes the watch with it.
      watching = worker.watchFiles(root, changed, ready).catch((error: unknown) => (wasReady ? begin() : reject(error)))
    }
    begin()
  })
}
