import { lstat, readlink, stat } from 'node:fs/promises'
import path from 'node:path'
import PQueue from 'p-queue'
import { ifPresent, sha256 } from '../../system/files'
import { type CandidateRules, candidateFiles } from './files'
import { hashContent } from '../../system/content'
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

/** A link counts as where it points, and as what it points at. Nothing is read from a pipe or a device. */
async function hashEntry(file: string): Promise<string | null> {
  const entry = await lstat(file)
  if (!entry.isSymbolicLink()) return entry.isFile() ? hashContent(file, entry) : null
  const target = await stat(file).catch(() => null)
  return sha256(`${await readlink(file)}\0${target?.isFile() ? await hashContent(file) : ''}`)
}

function toJson(manifest: Map<string, string>): string {
  return JSON.stringify([...manifest].sort(([a], [b]) => (a < b ? -1 : 1)))
}

/** Fingerprints all in a workspace that can affect a device. `inputs` are covered whatever the rules say. */
export async function takeCandidate(
  root: string,
  rules: CandidateRules,
  parts: Map<string, string>,
  inputs: string[],
  products: ReadonlyMap<string, Product>,
): Promise<Candidate> {
  const manifest = new Map([...parts].map(([name, text]) => [name, sha256(text.replaceAll('\r\n', '\n'))]))
  const terms = sha256(toJson(manifest))
  const files = [...new Set([...(await candidateFiles(root, rules)), ...inputs])].filter((file) => !parts.has(file))
  await new PQueue({ concurrency: 16 }).addAll(
    files.map((file) => async () => {
      const hash = await ifPresent(hashEntry(path.join(root, file)))
      const product = products.get(file)
      const counted = product?.sha256 === hash ? product.was : hash
      if (counted) manifest.set(file, counted)
    }),
  )
  const json = toJson(manifest)
  return { hash: sha256(json), terms, files: manifest.size, manifest: json, parts }
}
