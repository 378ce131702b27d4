import { randomBytes } from 'node:crypto'
import path from 'node:path'
import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import { withLock } from '../system/lock'
import { readStored, VERSION_1, writeSecret } from './stored'

/** Below the ports that systems hand out by themselves. */
export const WATCHING_PORT = 7433

const schema = z.object({ version: VERSION_1, on: z.boolean(), port: z.int(), secret: z.string().min(32) })
export type Watching = z.infer<typeof schema>

const fileOf = (home: string): string => path.join(home, 'watching.json')
const newSecret = (): string => randomBytes(32).toString('base64url')

/** The port and the secret are kept, since a tunnel and a bookmark name them. Null until it is first used. */
export const readWatching = (home: string): Promise<Watching | null> => readStored(fileOf(home), schema)

export async function changeWatching(
  home: string,
  change: { on?: boolean; port?: number; newSecret?: boolean },
): Promise<Watching> {
  if (change.port !== undefined && !z.int().min(1024).max(65_535).safeParse(change.port).success) {
    throw new BenchError('input', 'The watching address cannot have that port.', 'Give a number from 1024 to 65535.')
  }
  return withLock(fileOf(home), async () => {
    // A damaged file has no secret left to keep, so asking for a new one replaces it.
    const stored = await readWatching(home).catch((error: unknown) => (change.newSecret ? null : Promise.reject(error)))
    const changed: Watching = {
      version: 1,
      on: change.on ?? stored?.on ?? false,
      port: change.port ?? stored?.port ?? WATCHING_PORT,
      secret: stored && !change.newSecret ? stored.secret : newSecret(),
    }
    await writeSecret(fileOf(home), changed)
    return changed
  })
}
