import path from 'node:path'
import { BenchError, toFailure } from '../../../shared/errors'
import type { Problem } from '../../../shared/model/workspace'
import { settledStampOf } from '../../system/stamps'
import { ifPresent, readBytes } from '../../system/files'
import { stat } from '../../system/lookups'
import { fromRoot, resolveInside } from '../../system/paths'
import { type Doc, sourceAt } from './document'
import { docOf, isFull, keptPerDoc } from './full-files'
import { isMarkdown, type Link } from './links'

const MAX_FILE_MB = 8
const MAX_CACHED_BYTES = 256 * 2 ** 20

/** By content rather than by time: two saves within one tick of the file system's clock are common. */
const cache = new Map<string, { bytes: Buffer; doc: Doc; stamp?: string | null }>()
let cachedBytes = 0

export function problem(severity: Problem['severity'], rule: string, doc: Doc, line: number, message: string): Problem {
  return { ...sourceAt(doc, line), severity, rule, message }
}

/** A Markdown file's bytes, or null when it is absent. */
export async function readMarkdown(real: string, file: string): Promise<Buffer | null> {
  const refuse = (cause: string, next: string): BenchError =>
    new BenchError('input', `${file} ${cause}.`, next, { file, line: 1 })
  const stats = await ifPresent(stat(real))
  if (!stats) return null
  if (!stats.isFile()) throw refuse('is not a regular file', 'Put a Markdown file in its place.')
  if (stats.size > MAX_FILE_MB * 2 ** 20) {
    throw refuse(`is larger than the limit of ${MAX_FILE_MB} MB`, 'Move its older part to another file.')
  }
  const bytes = await ifPresent(readBytes(real))
  if (bytes?.includes(0)) throw refuse('holds zero bytes, as UTF-16 text does', 'Save it as UTF-8.')
  return bytes
}

function parseCached(key: string, file: string, bytes: Buffer): Doc {
  const known = cache.get(key)
  if (known?.bytes.equals(bytes)) return known.doc
  cachedBytes += bytes.length - (known?.bytes.length ?? 0)
  if (cachedBytes > MAX_CACHED_BYTES) {
    cache.clear()
    cachedBytes = bytes.length
  }
  const doc = docOf(file, bytes)
  cache.set(key, { bytes, doc })
  return doc
}

const flawsOf = keptPerDoc('flaws', (doc): Problem[] => {
  const flaws: Problem[] = []
  const garbled = doc.lines.findIndex((line) => line.includes('\uFFFD'))
  if (garbled >= 0) {
    flaws.push(problem('warning', 'encoding', doc, garbled, 'A character here is not UTF-8. Save the file as UTF-8.'))
  }
  const last = doc.blocks.at(-1)
  if (last?.closer) {
    const message = `This ${last.type} is never closed, and hides all that follows. Close it with ${last.closer}.`
    flaws.push(problem('warning', 'unclosed', doc, last.start, message))
  }
  const conflict = doc.lines.findIndex((line) => line.startsWith('<<<<<<< '))
  if (conflict >= 0 && !doc.blocks.some((at) => at.type === 'fence' && at.start < conflict && conflict < at.end)) {
    flaws.push(problem('error', 'merge-conflict', doc, conflict, 'A merge conflict starts here. Resolve it.'))
  }
  return flaws
})

/** A parsed workspace file, or null when it is absent or cannot be read. What is wrong with it goes to `unread`. */
export async function loadDoc(root: string, relative: string, unread: Problem[]): Promise<Doc | null> {
  try {
    const real = await resolveInside(root, relative)
    if (!real) return null
    const file = await fromRoot(root, real)
    const bytes = await readMarkdown(real, file)
    const doc = bytes && parseCached(`${root}\0${file}`, file, bytes)
    if (doc) unread.push(...flawsOf(doc))
    return doc
  } catch (error) {
    unread.push(unreadable(relative, error))
    return null
  }
}

/** The same for a plain file in a folder that has been resolved. A full one is not read again while its stamp stands. */
export async function loadByStamp(root: string, file: string, real: string, unread: Problem[]): Promise<Doc | null> {
  const [key, stamp] = [`${root}\0${file}`, settledStampOf(real)]
  const known = cache.get(key)
  if (stamp && known?.stamp === stamp) {
    unread.push(...flawsOf(known.doc))
    return known.doc
  }
  const doc = await loadDoc(root, file, unread)
  const loaded = cache.get(key)
  if (doc && isFull(doc) && loaded?.doc === doc) loaded.stamp = stamp
  return doc
}

export function unreadable(file: string, error: unknown): Problem {
  const { code, message, next, source } = toFailure(error)
  const said = code === 'input' ? `${message} ${next}` : `${file} cannot be read: ${message}`
  return { file, line: source?.line ?? 1, severity: 'error', rule: 'unreadable-file', message: said }
}

/** The Markdown file that a link leads to, as a path from the root; null when the workspace has none there. */
export async function linkedFile(root: string, from: Doc, link: Link): Promise<string | null> {
  if (!isMarkdown(link.file)) return null
  const beside = link.bare ? [path.posix.join(path.posix.dirname(from.file), link.file)] : []
  for (const file of [link.file, ...beside]) {
    const real = await resolveInside(root, file).catch(() => null)
    if (real) return fromRoot(root, real)
  }
  return null
}

export function distinct(problems: Problem[]): Problem[] {
  return [...new Map(problems.map((found) => [`${found.file}:${found.line}:${found.message}`, found])).values()]
}
