// The station's cache of each signed run's digest. It only saves reading the runs: losing it changes no answer.
import path from 'node:path'
import { toFailure } from '../../shared/errors'
import type { RunSummary } from '../../shared/model/run'
import { LineCache } from '../station/line-cache'
import { cacheFile, type Site } from '../station/station'
import { settledStampOf } from '../system/stamps'
import { loadRun, runFile, type SignedRun } from './artifacts'
import { type Digest, digestOf } from './digest'

/** Goes up with any change to what `digestOf` gives. */
const VERSION = 3
const READ_AT_ONCE = 16

export interface RunDigest extends Digest {
  /** As the ledger has it. */
  run: RunSummary
}

export interface Digests {
  /** In the order that they were asked for. They are shared between calls, so they must not be changed. */
  digests: RunDigest[]
  /** The runs whose file is missing or is not as it was signed. */
  omitted: { run: RunSummary; message: string }[]
}

/** A digest holds only while its file has the `stamp` that it had when it was last seen to be as signed. */
type Kept = { stamp: string; digest: Digest }

let opened: LineCache<Kept> | null = null

const stampOfRun = (root: string, id: string): string | null => settledStampOf(path.join(root, runFile(id)))

/** The digests of those runs that are still as they were signed. Call it inside a job of the worker. */
export async function readDigests(site: Site, runs: SignedRun[]): Promise<Digests> {
  const file = cacheFile(site, 'run-digests.txt')
  const cache = (opened = opened?.file === file ? opened : await LineCache.open<Kept>(file, VERSION))
  const found = new Map<SignedRun, Digest | string>()
  const wanted: { run: SignedRun; stamp: string | null }[] = []
  for (const run of runs) {
    const [stamp, kept] = [stampOfRun(site.root, run.summary.id), run.sha256 ? cache.get(run.sha256) : undefined]
    if (kept && kept.stamp === stamp) found.set(run, kept.digest)
    else wanted.push({ run, stamp })
  }
  const queue = wanted.values()
  const readQueued = async (): Promise<void> => {
    for (const { run, stamp } of queue) {
      try {
        const digest = digestOf(await loadRun(site.root, run))
        found.set(run, digest)
        if (stamp && run.sha256 && stamp === stampOfRun(site.root, run.summary.id))
          cache.set(run.sha256, { stamp, digest })
      } catch (error) {
        found.set(run, toFailure(error).message)
      }
    }
  }
  await Promise.all(Array.from({ length: READ_AT_ONCE }, readQueued))
  await cache.save()

  const result: Digests = { digests: [], omitted: [] }
  for (const each of runs) {
    const digest = found.get(each) as Digest | string
    if (typeof digest === 'string') result.omitted.push({ run: each.summary, message: digest })
    else result.digests.push({ ...digest, run: each.summary })
  }
  return result
}
