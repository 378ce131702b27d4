import { randomBytes } from 'node:crypto'

/** Sorts by time, and is a valid folder name everywhere. */
export function newRunId(now: Date): string {
  return `${now.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${randomBytes(2).toString('hex')}`
}
