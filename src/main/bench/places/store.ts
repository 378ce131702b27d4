import { readdir } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { readStored, VERSION_1, writeStored } from '../../station/stored'
import { ifPresent, remove, sha256 } from '../../system/files'
import { outputSchema } from '../outputs/output'

/** A place that this station may hold. It is written before the lock is asked for, since a lock outlives its client. */
const lockSchema = z.object({
  version: VERSION_1,
  coordinator: z.string(),
  place: z.string(),
  /** Who labgrid knows us as. */
  user: z.string(),
  owner: outputSchema.shape.owner,
  /** How it was taken away, if it was. */
  lost: z.string().nullable(),
  /** As they were last heard, so that a safe list can be sent with the coordinator down. */
  resources: z.array(
    z.object({
      name: z.string(),
      cls: z.string(),
      params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
      available: z.boolean(),
      acquired: z.boolean(),
    }),
  ),
})
export type Lock = z.infer<typeof lockSchema>

export interface LockStore {
  read(): Promise<Lock[]>
  write(lock: Lock): Promise<void>
  remove(lock: Lock): Promise<void>
}

export const keyOf = ({ coordinator, place, user }: Pick<Lock, 'coordinator' | 'place' | 'user'>): string =>
  `${coordinator} ${place} ${user}`

/** A file for each lock, in the station. */
export function stationLocks(home: string): LockStore {
  const folder = path.join(home, 'places')
  const fileOf = (lock: Lock): string => path.join(folder, `${sha256(keyOf(lock)).slice(0, 16)}.json`)
  return {
    write: (lock) => writeStored(fileOf(lock), lock),
    remove: (lock) => remove(fileOf(lock)),
    async read() {
      const names = ((await ifPresent(readdir(folder))) ?? []).filter((name) => name.endsWith('.json'))
      // A damaged record leaves its place locked, which harms nobody. The next run there takes it up again.
      const read = names.map((name) => readStored(path.join(folder, name), lockSchema).catch(() => null))
      return (await Promise.all(read)).filter((lock) => lock !== null)
    },
  }
}
