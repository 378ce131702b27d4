import { randomInt } from 'node:crypto'

const SUFFIXES = 0x10000
/** It counts on from a random start, since runs at several places begin within one second. */
let suffix = randomInt(SUFFIXES)

/** Sorts by time, and is a valid folder name everywhere. */
export function newRunId(now: Date): string {
  suffix = (suffix + 1) % SUFFIXES
  return `${now.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${suffix.toString(16).padStart(4, '0')}`
}
