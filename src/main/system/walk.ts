import type { Dirent } from 'node:fs'
import { readdir } from 'node:fs/promises'
import path from 'node:path'
import picomatch from 'picomatch'
import { BenchError } from '../../shared/errors'
import { hasCode, ifPresent } from './files'

export const MAX_FILES = 100_000

const CACHE =
  /^(\.git|\.hg|\.svn|node_modules|__pycache__|\.?venv|\.tox|\.nox|\.cache|\.ipynb_checkpoints|\.\w+_cache|\.DS_Store|Thumbs\.db)$/

export function tooMany(root: string): BenchError {
  const message = `${root} holds more than ${MAX_FILES} files.`
  return new BenchError('input', message, "Open the project's own folder, or have git ignore its data.")
}

export const isInCache = (file: string): boolean => file.split('/').some((name) => CACHE.test(name))

/** What stands in a name for bytes that are not UTF-8. */
const UNDECODED = '\ufffd'

/** A name that is not UTF-8 cannot be opened by its text. Gives the bytes of each path that reads as this one. */
export async function openablePaths(file: string): Promise<(string | Buffer)[]> {
  if (!file.includes(UNDECODED)) return [file]
  const found: Buffer[] = []
  for (const folder of await openablePaths(path.dirname(file))) {
    const names = (await ifPresent(readdir(folder, { encoding: 'buffer' }))) ?? []
    for (const name of names.filter((each) => each.toString() === path.basename(file)).sort(Buffer.compare))
      found.push(Buffer.concat([Buffer.from(folder), Buffer.from(path.sep), name]))
  }
  return found
}

/** Null for a folder that may not be listed. */
export async function entriesIn(folder: string): Promise<Dirent[] | null> {
  try {
    const lists = (await openablePaths(folder)).map((each) => ifPresent(readdir(each, { withFileTypes: true })))
    return (await Promise.all(lists)).flatMap((entries) => entries ?? [])
  } catch (error) {
    if (hasCode(error, 'EACCES', 'EPERM')) return null
    throw error
  }
}

/** Links are listed and not followed. A folder that may not be listed is given in place of what it holds. */
export async function walk(
  root: string,
  folder: string,
  skip: RegExp,
  except?: string,
  found: string[] = [],
): Promise<string[]> {
  const entries = await entriesIn(path.join(root, folder))
  if (!entries) found.push(folder)
  for (const entry of entries ?? []) {
    if (skip.test(entry.name)) continue
    const relative = path.posix.join(folder, entry.name)
    if (relative === except) continue
    if (entry.isDirectory()) await walk(root, relative, skip, except, found)
    else if (found.push(relative) > MAX_FILES) throw tooMany(root)
  }
  return found
}

/** All but caches, whatever git ignores. */
export const everyFile = (root: string, except?: string): Promise<string[]> => walk(root, '', CACHE, except)

export const tidyGlob = (glob: string): string =>
  path.posix.normalize(glob.replaceAll('\\', '/')).replace(/^\/|\/$/g, '')

export function matcher(globs: string[]): (file: string) => boolean {
  const patterns = globs.map(tidyGlob).flatMap((glob) => [glob, `${glob}/**`])
  return patterns.length ? picomatch(patterns, { dot: true }) : () => false
}
