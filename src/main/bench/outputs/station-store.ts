import { readdir, stat } from 'node:fs/promises'
import path from 'node:path'
import { unknown } from '../../gate/safety'
import { ownerFile, type Site } from '../../station/station'
import { readStored, writeStored } from '../../station/stored'
import { holderOf } from '../../system/claim'
import { ifPresent } from '../../system/files'
import { withLock } from '../../system/lock'
import { type Output, outputSchema, type Owner, unreadableOutput } from './output'
import type { OutputStore } from './outputs'
import { olderOutputs, outputsInLedgers, retire } from './recover'

export const ownerOf = (site: Site): Owner => ({ workspace: site.identity, store: site.store, pid: process.pid })

/** A file for each output: a real one's in the station's own folder, and a simulator's with its workspace. */
export class StationStore implements OutputStore {
  /** What older files and ledgers tell of outputs that have no readable record. They are looked through once. */
  private older: Promise<Output[]> | null = null
  private readonly rebuilt = new Map<string, Output>()

  constructor(
    private readonly home: string,
    private readonly site: Site,
    private readonly resources: string,
  ) {}

  async read(): Promise<Output[]> {
    const older = await (this.older ??= this.migrate())
    const folders = [this.home, this.site.store].map((parent) => this.readFolder(path.join(parent, 'outputs')))
    const stored = (await Promise.all(folders)).flat()
    const isVisible = ({ simulated, owner }: Output): boolean => !simulated || owner.store === this.site.store
    return [...stored, ...older.filter((output) => isVisible(output) && !stored.some(({ id }) => id === output.id))]
  }

  write(output: Output, over: string | null): Promise<boolean> {
    const file = path.join(output.simulated ? output.owner.store : this.home, 'outputs', `${output.id}.json`)
    return withLock(file, async () => {
      // A record that cannot be read holds nothing to keep.
      const current = over === null ? null : await readStored(file, outputSchema).catch(() => null)
      if (current && current.revision !== over) return false
      await writeStored(file, output)
      return true
    })
  }

  async isAlive({ store, pid }: Owner): Promise<boolean> {
    const holder = await holderOf(ownerFile({ store }))
    // An older Benchgate did not say which process it was.
    return holder !== null && (pid === 0 || holder.pid === pid)
  }

  async exists({ workspace }: Owner): Promise<boolean> {
    return (await ifPresent(stat(workspace))) !== null
  }

  private async readFolder(folder: string): Promise<Output[]> {
    const names = ((await ifPresent(readdir(folder))) ?? []).filter((name) => name.endsWith('.json'))
    const read = names.map((name) =>
      readStored(path.join(folder, name), outputSchema).catch(() => this.rebuild(path.basename(name, '.json'), folder)),
    )
    return (await Promise.all(read)).filter((output) => output !== null)
  }

  /** A record that is damaged says nothing good of its output. */
  private async rebuild(id: string, folder: string): Promise<Output> {
    const known = this.rebuilt.get(id)
    if (known) return known
    const found = (await outputsInLedgers(this.home, this.resources)).find((output) => output.id === id)
    const name = 'an output whose record is damaged'
    const detail = `${path.join(folder, `${id}.json`)} cannot be read. Check that all on the bench is off.`
    const output = found
      ? { ...found, ...unknown(found.name) }
      : {
          ...unreadableOutput(id, name, unknown(name), ownerOf(this.site)),
          detail,
          simulated: folder.startsWith(this.site.store),
        }
    this.rebuilt.set(id, output)
    return output
  }

  /** Each workspace's bench.json becomes records. What cannot be written, as on a full disk, is kept in memory. */
  private async migrate(): Promise<Output[]> {
    const unwritten: Output[] = []
    for (const { store, outputs, inUse } of await olderOutputs(this.home, this.resources)) {
      try {
        if (inUse && store !== this.site.store) throw new Error('An older Benchgate is still writing to it.')
        for (const output of outputs) await this.write(output, '')
        await retire(store)
      } catch {
        unwritten.push(...outputs)
      }
    }
    return unwritten
  }
}
