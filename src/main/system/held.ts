// On Windows, a program that has a file open can keep others from reading it, writing it or replacing it. A virus
// scanner or a sync client does so for a moment, and Excel for as long as it shows the file.
import { setTimeout as sleep } from 'node:timers/promises'
import { BenchError } from '../../shared/errors'

/** The waits between tries. They add up to 2.5 s. */
const WAITS_MS = [10, 20, 40, 80, 160, 320, 640, 1280]

/** A held file that is to be replaced or removed gives the same codes as one that is read-only. */
const HELD_CODES = { open: ['EBUSY'], replace: ['EBUSY', 'EPERM', 'EACCES'] }

export class HeldError extends BenchError {
  constructor(file: string, code: string) {
    const cause = `${file} is open in another program${code === 'EBUSY' ? '' : ', or is read-only'}.`
    super('busy', cause, 'Close it there, and try again.')
  }
}

/** Tries an access to a file until no other program holds it, and throws a `HeldError` if one goes on doing so. */
export async function onceFree<T>(
  kind: keyof typeof HELD_CODES,
  file: string | Buffer,
  access: () => T | Promise<T>,
  system: string = process.platform,
): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await access()
    } catch (error) {
      const code = (error as NodeJS.ErrnoException | null)?.code ?? ''
      if (system !== 'win32' || !HELD_CODES[kind].includes(code)) throw error
      if (tries === WAITS_MS.length) throw new HeldError(String(file), code)
      await sleep(WAITS_MS[tries])
    }
  }
}
