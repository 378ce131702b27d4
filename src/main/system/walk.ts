import { readdir } from 'node:fs/promises'
import path from 'node:path'
import picomatch from 'picomatch'
import { BenchError } from '../../shared/errors'
import { ifPresent } from './files'

export const MAX_FILES = 100_000

const CACHE =
  /^(\.git|\.hg|\.svn|node_modules|__pycache__|\.?venv|\.tox|\.nox|\.cache|\.ipynb_checkpoints|\.\w+_cache|\.DS_Store|Thumbs\.db)$/

export function tooMany(root: string): BenchError {
  const message = `${root} holds more than ${MAX_FILES} files.`
  return new BenchError('input', message, "Open the project's own folder, or have git ignore its data.")
}

export async function walk(root: string, folder: string, skip: RegExp, found: string[] = []): Promise<string[]> {
  for (const entry of (await ifPresent(readdir(path.join(root, folder), { withFileTypes: true }))) ?? []) {
    if (skip.test(entry.name)) continue
    const relative = path.posix.join(folder, entry.name)
    if (entry.isDirectory()) await walk(root, relative, skip, found)
    else if (found.push(relative) > MAX_FILES) throw tooMany(root)
  }
  return found
}

/** All but caches, whatever git ignores. */
export const everyFile = (root: string): Promise<string[]> => walk(root, '', CACHE)

export const tidyGlob = (glob: string): string =>
  path.posix.normalize(glob.replaceAll('\\', '/')).replace(/^\/|\/$/g, '')

export function matcher(globs: string[]): (file: string) => boolean {
  const patterns = globs.map(tidyGlob).flatMap((glob) => [glob, `${glob}/**`])
  return patterns.length ? picomatch(patterns, { dot: true }) : () => false
}
