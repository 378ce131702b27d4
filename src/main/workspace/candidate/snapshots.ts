import { lstat, mkdir, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import type { Change, Diff } from '../../../shared/model/gate'
import type { Site } from '../../station/station'
import { readStored, VERSION_1, writeStored } from '../../station/stored'
import { ifPresent, readBytes, readText } from '../../system/files'
import { diffOf, MAX_DIFF_BYTES } from './diff'
import { type Candidate, manifestOf } from './candidate'
import { isBinary } from '../../system/content'
import { inWorker } from '../../system/worker'

const manifestSchema = z.object({ version: VERSION_1, files: z.array(z.tuple([z.string(), z.string()])) })

/** Keeps the text of approved candidates in the station, to show what has changed since, with or without git. */
class Snapshots {
  constructor(private readonly site: Site) {}

  async save(candidate: Candidate): Promise<void> {
    await mkdir(path.join(this.site.store, 'texts'), { recursive: true })
    const files = [...manifestOf(candidate)]
    for (const [name, hash] of files) {
      if (await ifPresent(lstat(this.textFile(hash)))) continue
      const text = await this.currentText(candidate, name)
      if (text !== null) await writeFile(this.textFile(hash), text)
    }
    await writeStored(this.manifestFile(candidate.hash), { version: 1, files })
  }

  async changes(previous: string | null, candidate: Candidate): Promise<Change[]> {
    const manifest = manifestOf(candidate)
    const before = await this.manifest(previous)
    const kindOf = (name: string): Change['kind'] =>
      !before.has(name) ? 'added' : manifest.has(name) ? 'changed' : 'removed'
    return [...new Set([...before.keys(), ...manifest.keys()])]
      .filter((name) => before.get(name) !== manifest.get(name))
      .sort()
      .map((name) => ({ path: name, kind: kindOf(name) }))
  }

  async diff(previous: string | null, candidate: Candidate, name: string): Promise<Diff> {
    const oldHash = (await this.manifest(previous)).get(name)
    const before = oldHash ? await readText(this.textFile(oldHash)) : ''
    const after = manifestOf(candidate).has(name) ? await this.currentText(candidate, name) : ''
    return diffOf(name, before, after)
  }

  private async manifest(candidate: string | null): Promise<Map<string, string>> {
    return new Map(candidate ? (await readStored(this.manifestFile(candidate), manifestSchema))?.files : [])
  }

  private async currentText({ parts }: Candidate, name: string): Promise<string | null> {
    const part = parts.get(name)
    if (part !== undefined) return part.replaceAll('\r\n', '\n')
    const file = path.join(this.site.root, name)
    const entry = await ifPresent(lstat(file))
    if (!entry?.isFile() || entry.size > MAX_DIFF_BYTES) return null
    const bytes = await readBytes(file)
    return isBinary(bytes) ? null : new TextDecoder().decode(bytes).replaceAll('\r\n', '\n')
  }

  private textFile(hash: string): string {
    return path.join(this.site.store, 'texts', hash)
  }

  private manifestFile(candidate: string): string {
    return path.join(this.site.store, 'candidates', `${candidate}.json`)
  }
}

export const { saveSnapshot, changesSince, diffSince } = inWorker({
  saveSnapshot: (site: Site, candidate: Candidate) => new Snapshots(site).save(candidate),
  changesSince: (site: Site, previous: string | null, now: Candidate) => new Snapshots(site).changes(previous, now),
  diffSince: (site: Site, previous: string | null, now: Candidate, name: string) =>
    new Snapshots(site).diff(previous, now, name),
})
