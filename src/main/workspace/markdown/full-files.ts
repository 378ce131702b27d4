// A records file that is full seldom changes. What is worked out from it is kept in the station under the hash of its
// bytes, and it is parsed only for what is not there.
import { LineCache } from '../../station/line-cache'
import { cacheFile, type Site } from '../../station/station'
import { sha256 } from '../../system/files'
import { type Doc, parseDoc, perDoc } from './document'

/** Goes up with any change to what a function that is given to `keptPerDoc` works out, or to how Markdown is parsed. */
const VERSION = 1

export const FULL_BYTES = 2 ** 18

const PARSED: Exclude<keyof Doc, 'file'>[] = ['lines', 'visible', 'blocks', 'preamble', 'headings', 'env']

const hashes = new WeakMap<Doc, string>()
let kept: LineCache<{ hash: string; value: unknown }> | null = null

export const isFull = (doc: Doc): boolean => hashes.has(doc)

export function docOf(file: string, bytes: Buffer): Doc {
  const parse = (): Doc => parseDoc(file, new TextDecoder().decode(bytes))
  if (bytes.length < FULL_BYTES) return parse()
  let parsed: Doc | undefined
  const doc = { file } as Doc
  for (const key of PARSED) Object.defineProperty(doc, key, { get: () => (parsed ??= parse())[key] })
  hashes.set(doc, sha256(bytes))
  return doc
}

export const hashOf = perDoc((doc) => `${doc.file} ${hashes.get(doc) ?? sha256(doc.lines.join('\n'))}`)

/** Like `perDoc`, for a result that is plain JSON. `name` is one word. */
export function keptPerDoc<T>(name: string, derive: (doc: Doc) => T): (doc: Doc) => T {
  return perDoc((doc) => {
    if (!kept || !isFull(doc)) return derive(doc)
    const [key, hash] = [`${name}:${encodeURIComponent(doc.file)}`, hashOf(doc)]
    const found = kept.get(key)
    if (found?.hash === hash) return found.value as T
    const value = derive(doc)
    kept.set(key, { hash, value })
    return value
  })
}

/** Runs a reading of a workspace with what its station has kept. */
export async function withKept<T>(site: Site, read: () => Promise<T>): Promise<T> {
  const file = cacheFile(site, 'records.txt')
  const cache = (kept = kept?.file === file ? kept : await LineCache.open(file, VERSION))
  const result = await read()
  await cache.save()
  return result
}
