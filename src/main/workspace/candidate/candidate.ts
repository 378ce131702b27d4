import type { Stats } from 'node:fs'
import { lstat, open, readlink, stat } from 'node:fs/promises'
import path from 'node:path'
import PQueue from 'p-queue'
import { hasCode, ifPresent, sha256 } from '../../system/files'
import { type CandidateRules, candidateFiles } from './files'
import { folderReader, unreadable } from './folders'
import { MAX_FILES, openablePaths, tooMany } from '../../system/walk'
import { FileHashes } from './hashes'
import type { Product } from '../../ledger/events'

export interface Candidate {
  hash: string
  /** The hash of `parts` alone. */
  terms: string
  /** How many files and parts it covers. */
  files: number
  /** Read it with `manifestOf`, in the worker. It is JSON, since a string is copied between threads far faster than a map. */
  manifest: string
  /** What is always covered, and is not code: bench.yaml, the profiles and the steps, as text. */
  parts: Map<string, string>
}

/** The hash of each file and part, by path. */
export const manifestOf = ({ manifest }: Candidate): Map<string, string> =>
  new Map(JSON.parse(manifest) as [string, string][])

interface Entry {
  hash: string | null
  isFolder: boolean
}

/** A link counts as where it points, and as what it points at. Nothing is read from a pipe or a device. */
async function readEntry(name: string, file: string | Buffer, hashes: FileHashes): Promise<Entry> {
  const hashOf = (stats: Stats): Promise<string> => hashes.read(name, file, stats)
  const entry = await lstat(file)
  if (!entry.isSymbolicLink())
    return { hash: entry.isFile() ? await hashOf(entry) : null, isFolder: entry.isDirectory() }
  // A link to nothing, or to itself.
  const target = await stat(file).catch(() => null)
  const hash = sha256(`${await readlink(file)}\0${target?.isFile() ? await hashOf(target) : ''}`)
  return { hash, isFolder: target?.isDirectory() ?? false }
}

/** Office keeps `~$limits.xlsx` beside an open limits.xlsx, and lets nobody read it. It holds only the user's name. */
async function isOfficeLock(file: string): Promise<boolean> {
  if (!/^~\$.*\.(xl|doc|dot|pp|vsd)\w*$/i.test(path.basename(file))) return false
  return open(file).then(
    (handle) => handle.close().then(() => false),
    (error: unknown) => hasCode(error, 'EBUSY'),
  )
}

/** Names that are not UTF-8 may read alike, and then count together. */
async function readEntries(root: string, file: string, known: FileHashes): Promise<Entry> {
  if (await isOfficeLock(path.join(root, file))) return { hash: null, isFolder: false }
  try {
    const paths = await openablePaths(path.join(root, file))
    const entries = await Promise.all(paths.map((each) => ifPresent(readEntry(file, each, known))))
    const hashes = entries.flatMap((entry) => entry?.hash ?? [])
    const hash = hashes.length > 1 ? sha256(hashes.join()) : (hashes[0] ?? null)
    return { hash, isFolder: entries.some((entry) => entry?.isFolder) }
  } catch (error) {
    throw hasCode(error, 'EACCES', 'EPERM') ? unreadable(file) : error
  }
}

/** Office's locks, and names that are not UTF-8, need more than a look at their stamp. */
const UNUSUAL_NAME = /~\$|\ufffd/

function toJson(manifest: Map<string, string>): string {
  return JSON.stringify([...manifest].sort((a, b) => (a[0] < b[0] ? -1 : 1)))
}

const hashParts = (parts: Map<string, string>): Map<string, string> =>
  new Map([...parts].map(([name, text]) => [name, sha256(text.replaceAll('\r\n', '\n'))]))

export const termsOf = (parts: Map<string, string>): string => sha256(toJson(hashParts(parts)))

/** Fingerprints all in a workspace that can affect a device. `inputs` are covered whatever the rules say. */
export async function takeCandidate(
  root: string,
  rules: CandidateRules,
  parts: Map<string, string>,
  inputs: string[],
  products: ReadonlyMap<string, Product>,
  hashes: FileHashes = new FileHashes(),
): Promise<Candidate> {
  const manifest = hashParts(parts)
  const listed = await candidateFiles(root, rules)
  const filesIn = folderReader(root, rules, listed)
  const note = (file: string, hash: string | null): void => {
    const product = products.get(file)
    const counted = product?.sha256 === hash ? product.was : hash
    if (counted) manifest.set(file, counted)
  }
  for (let files = [...listed, ...inputs].filter((file) => !parts.has(file)); files.length;) {
    const unread = new Set<string>()
    for (const file of files) {
      const hash = UNUSUAL_NAME.test(file) ? undefined : hashes.unchanged(file, root + path.sep + file)
      if (hash) note(file, hash)
      else unread.add(file)
    }
    const folders: string[] = []
    await new PQueue({ concurrency: 16 }).addAll(
      [...unread].map((file) => async () => {
        const { hash, isFolder } = await readEntries(root, file, hashes)
        note(file, hash)
        if (isFolder) folders.push(file)
      }),
    )
    files = []
    // In order, since a folder with two links to it is listed under the first.
    for (const folder of folders.sort()) {
      files = files.concat((await filesIn(folder)).filter((file) => !parts.has(file)))
      if (manifest.size + files.length > MAX_FILES) throw tooMany(root)
    }
  }
  const json = toJson(manifest)
  return { hash: sha256(json), terms: termsOf(parts), files: manifest.size, manifest: json, parts }
}
