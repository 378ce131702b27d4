import { mkdir } from 'node:fs/promises'
import path from 'node:path'
import lockfile from 'proper-lockfile'
import { hasCode } from './files'
import { sleep } from './time'

const WAIT_MS = 20_000
const RETRY_MS = 20

/** The library's own retries would also wait out a full disk, and Stop with it. */
async function lock(file: string): Promise<() => Promise<void>> {
  for (const deadline = performance.now() + WAIT_MS; ; await sleep(RETRY_MS, null)) {
    try {
      // A job that was held up past `stale` finishes all the same; throwing in onCompromised would end the process.
      return await lockfile.lock(file, { realpath: false, stale: 2000, onCompromised: () => {} })
    } catch (error) {
      // Windows gives EPERM for a lock that is being deleted.
      const passing = hasCode(error, 'ELOCKED') || (process.platform === 'win32' && hasCode(error, 'EPERM'))
      if (!passing || performance.now() > deadline) throw error
    }
  }
}

/** Runs a short job that no other process may run on the same file meanwhile. */
export async function withLock<T>(file: string, job: () => Promise<T>): Promise<T> {
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 })
  const release = await lock(file)
  try {
    return await job()
  } finally {
    // A lock that cannot be removed goes stale by itself.
    await release().catch(() => {})
  }
}
