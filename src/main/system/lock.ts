import { mkdir } from 'node:fs/promises'
import path from 'node:path'
import lockfile from 'proper-lockfile'

/** Runs a short job that no other process may run on the same file meanwhile. */
export async function withLock<T>(file: string, job: () => Promise<T>): Promise<T> {
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 })
  const release = await lockfile.lock(file, {
    realpath: false,
    stale: 2000,
    retries: { retries: 200, factor: 1.2, minTimeout: 10, maxTimeout: 100 },
    // A job that was held up past `stale` finishes all the same; throwing here would end the process.
    onCompromised: () => {},
  })
  try {
    return await job()
  } finally {
    await release().catch(() => {})
  }
}
