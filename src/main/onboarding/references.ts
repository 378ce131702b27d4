import { readFile, realpath, stat } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../shared/errors'
import { requireReferenceRoom } from '../../shared/model/setup'
import { ifPresent } from '../system/files'
import { fold, resolveInside } from '../system/paths'
import { placeOf } from './write'

/** A manual or a schematic: one to copy in, or one that is in the project already. */
export type Reference = { name: string; bytes: Buffer } | { inside: string }

export async function loadReferences(root: string, files: string[]): Promise<Reference[]> {
  const references: Reference[] = []
  let total = 0
  for (const file of files) {
    const entry = await ifPresent(stat(file))
    if (!entry?.isFile()) throw new BenchError('input', `There is no file ${file}.`, 'Name a manual or a schematic.')
    const relative = path.relative(root, await realpath(file))
    const segments = relative.split(path.sep)
    const inside = segments[0] !== '..' && !path.isAbsolute(relative)
    requireReferenceRoom(files.length, (total += inside ? 0 : entry.size))
    references.push(
      inside ? { inside: segments.join('/') } : { name: path.basename(file), bytes: await readFile(file) },
    )
  }
  return references
}

/** A name that every system can check out, and that no tool takes for its settings. */
function portable(name: string): path.ParsedPath {
  const safe = path.win32
    .basename(name)
    .replace(/[<>:"|?*#%\p{C}]/gu, '_')
    .replace(/^[. ]|[. ]$/g, '_')
    .replace(/^(con|prn|aux|nul|com\d|lpt\d|agents|claude|gemini)(?=\.|$)/i, '$1_')
  return path.posix.parse(safe || '_')
}

/** Where each reference is kept, and the copies to write. A name that holds other bytes gets a number. */
export async function placeReferences(
  root: string,
  references: Reference[],
): Promise<{ paths: string[]; copies: Map<string, Buffer> }> {
  const outside = references.filter((reference) => 'bytes' in reference)
  requireReferenceRoom(
    references.length,
    outside.reduce((sum, { bytes }) => sum + bytes.length, 0),
  )
  const paths = references.flatMap((reference) => ('inside' in reference ? reference.inside : []))
  const copies = new Map<string, Buffer>()
  for (const { name, bytes } of outside) {
    const { name: stem, ext } = portable(name)
    for (let number = 1; ; number++) {
      const { file, taken } = await placeOf(root, `references/${stem}${number > 1 ? `-${number}` : ''}${ext}`)
      if (!file.includes('/'))
        throw new BenchError('input', `${file} is not a plain folder.`, 'Rename it, or name files inside the project.')
      const twin = [...copies].find(([other]) => fold(other) === fold(file))
      const there = taken
        ? await resolveInside(root, file)
            .then((real) => readFile(real ?? ''))
            .catch(() => null)
        : twin?.[1]
      if (there === undefined) copies.set(file, bytes)
      else if (!there?.equals(bytes)) continue
      paths.push(twin?.[0] ?? file)
      break
    }
  }
  return { paths: [...new Set(paths)], copies }
}
