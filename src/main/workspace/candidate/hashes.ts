// The hashes of a candidate's files, each under the stamp that the file had before it was read.
import { lstatSync, type Stats } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { deserialize, serialize } from 'node:v8'
import { cacheFile, type Site } from '../../station/station'
import { hashFile } from '../../system/content'
import { sha256, writeAtomic } from '../../system/files'
import { isSettled, STAMP_LENGTH, stampJudge, stampOf } from '../../system/stamps'

/** Goes up with any change to `Stored`, to a stamp, or to how a file is hashed. */
const VERSION = 1
const HASH_CHARS = 64
/** Where stamps cannot be trusted, a process still reads a file of this size only once. No program is so large. */
const DATA_BYTES = 2 ** 26
/** Less than this is read about as quickly as the stored hashes are. A file counts as a page at least. */
const WORTH_STORING_BYTES = 2 ** 19
const PAGE_BYTES = 2 ** 12

/** A few long values, since 20,000 small ones take ten times as long to load. */
interface Stored {
  names: string
  hashes: string
  stamps: Float64Array
}

/** A file's stamp is at `at` in `stamps`, which the stored files share. */
interface Known {
  hash: string
  stamps: ArrayLike<number>
  at: number
  /** Whether another process may go by it. */
  trusted: boolean
  used: boolean
}

const fileOf = (site: Site): string => cacheFile(site, 'file-hashes.bin')
const sumOf = ({ root }: Site, bytes: Buffer): string => sha256(`${VERSION} ${root} ${sha256(bytes)}`)

async function readKnown(site: Site): Promise<Map<string, Known>> {
  const known = new Map<string, Known>()
  try {
    const stored = await readFile(fileOf(site))
    const bytes = stored.subarray(HASH_CHARS)
    if (stored.toString('latin1', 0, HASH_CHARS) !== sumOf(site, bytes)) return known
    const { names, hashes, stamps } = deserialize(bytes) as Stored
    names.split('\0').forEach((name, row) => {
      const hash = hashes.slice(row * HASH_CHARS, (row + 1) * HASH_CHARS)
      known.set(name, { hash, stamps, at: row * STAMP_LENGTH, trusted: true, used: false })
    })
  } catch {
    // Every file is then read.
  }
  return known
}

function hashUnder(stamp: number[], known: Known | undefined): string | undefined {
  if (!known) return undefined
  for (let each = 0; each < STAMP_LENGTH; each++) if (stamp[each] !== known.stamps[known.at + each]) return undefined
  known.used = true
  return known.hash
}

export class FileHashes {
  private readonly isTrusted = stampJudge()
  private changed = false

  constructor(private readonly known: Map<string, Known> = new Map()) {}

  /** The hash of a plain file that is as it was. It does not wait for a thread, which would take ten times as long. */
  unchanged(name: string, file: string): string | undefined {
    const known = this.known.get(name)
    if (!known?.trusted) return undefined
    try {
      return hashUnder(stampOf(file, lstatSync(file)), known)
    } catch {
      // Reading the file then says what is wrong with it.
      return undefined
    }
  }

  /** `stats` are those of the file, or of what it links to. */
  async read(name: string, file: string | Buffer, stats: Stats): Promise<string> {
    const stamp = stampOf(file, stats)
    const same = hashUnder(stamp, this.known.get(name))
    if (same) return same
    const trusted = this.isTrusted(file, stats)
    const keeps = isSettled(stats) && (trusted || stats.size >= DATA_BYTES)
    this.known.delete(name)
    const hash = await hashFile(file, stats.size)
    if (keeps) this.known.set(name, { hash, stamps: stamp, at: 0, trusted, used: true })
    this.changed ||= keeps && trusted
    return hash
  }

  /** Stores the hashes that were asked for, if any file had to be read. */
  async store(site: Site): Promise<void> {
    if (!this.changed) return
    const kept = [...this.known].filter(([, { trusted, used }]) => trusted && used)
    const stamps = new Float64Array(kept.length * STAMP_LENGTH)
    let bytesSaved = 0
    kept.forEach(([, known], row) => {
      for (let at = 0; at < STAMP_LENGTH; at++) stamps[row * STAMP_LENGTH + at] = known.stamps[known.at + at] as number
      bytesSaved += Math.max(PAGE_BYTES, known.stamps[known.at] as number)
    })
    if (bytesSaved < WORTH_STORING_BYTES) return
    const names = kept.map(([name]) => name).join('\0')
    const bytes = serialize({ names, hashes: kept.map(([, { hash }]) => hash).join(''), stamps } satisfies Stored)
    // On a full disk, the next command reads the files again.
    await writeAtomic(fileOf(site), Buffer.concat([Buffer.from(sumOf(site, bytes)), bytes])).catch(() => {})
  }
}

let own: { root: string; hashes: FileHashes } | null = null

/**
 * Runs a reading of a workspace's candidate. Only a command that `onlyShows` it goes by the stored hashes: a process that
 * signs or drives the bench has read each file itself. Its first reading is stored too, for the commands after it.
 */
export async function withHashes<T>(
  site: Site,
  onlyShows: boolean,
  read: (hashes: FileHashes) => Promise<T>,
): Promise<T> {
  if (!onlyShows && own?.root === site.root) return read(own.hashes)
  const hashes = new FileHashes(onlyShows ? await readKnown(site) : undefined)
  if (!onlyShows) own = { root: site.root, hashes }
  const result = await read(hashes)
  await hashes.store(site)
  return result
}
