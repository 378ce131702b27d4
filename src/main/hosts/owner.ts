import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { type BenchFolders, readOutputs } from '../bench/station-bench'
import { ownerFile } from '../station/station'
import { connectTo, holderOf } from '../system/claim'
import { atMost } from '../system/time'

/** A guardian listens within this of being started, even on a busy computer. */
const GUARDIAN_START_MS = 5000
/** After this, the claim on the workspace is what keeps the two apart. */
const GUARDIAN_WORK_MS = 10_000

/** The label of a brief owner's claim ends in this. */
export const BRIEF = '\n'

/** Lets the guardian of an owner that has died do its work first. */
export async function yieldToGuardian(folders: BenchFolders): Promise<void> {
  for (;;) {
    const holder = await holderOf(ownerFile(folders.site))
    // The guardian's own claim is a brief one.
    if (holder && !holder.label.endsWith(BRIEF)) return
    const outputs = await readOutputs(folders, false)
    const guardian = outputs.all.find((output) => output.guardian && outputs.isOwn(output))?.guardian
    if (!guardian) return
    const socket = await connectTo(guardian)
    if (socket) return atMost(GUARDIAN_WORK_MS, once(socket.resume(), 'close')).finally(() => socket.destroy())
    if (Math.abs(Date.now() - Date.parse(guardian.startedAt)) > GUARDIAN_START_MS) return
    await delay(25)
  }
}
