import path from 'node:path'
import { BenchError } from '../../shared/errors'
import { hasCode, ifPresent } from './files'
import { lstat, readdir, realpath } from './lookups'

function outside(relative: string): BenchError {
  return new BenchError('input', `"${relative}" leads outside the workspace.`, 'Name a file inside the project folder.')
}

/** A name as Windows and macOS compare it. */
export function fold(name: string): string {
  return name.normalize('NFC').toLowerCase()
}

function segmentsOf(relative: string): string[] {
  const normal = path.posix.normalize(relative.replaceAll('\\', '/'))
  if (/^(\/|[a-z]:|\.\.(\/|$))/i.test(normal) || normal.includes('\0')) throw outside(relative)
  return normal.split('/').filter((segment) => segment !== '' && segment !== '.')
}

async function entryIn(folder: string, name: string): Promise<string | null> {
  const exact = path.join(folder, name)
  try {
    if (await ifPresent(lstat(exact))) return exact
  } catch (error) {
    if (!hasCode(error, 'ENAMETOOLONG', 'EINVAL')) throw error
  }
  const folded = fold(name)
  const match = (await ifPresent(readdir(folder)))?.filter((entry) => fold(entry) === folded).sort()[0]
  return match === undefined ? null : path.join(folder, match)
}

/** Follows a path as far as it exists. `dangling` means that it stopped at a link to nothing. */
async function descend(root: string, relative: string): Promise<{ real: string; rest: string[]; dangling: boolean }> {
  const segments = segmentsOf(relative)
  // A path that is its own real path has no link and no other letter case in it. Any failure is met again below.
  const plain = path.join(root, ...segments)
  if ((await realpath(plain).catch(() => null)) === plain) return { real: plain, rest: [], dangling: false }
  const top = await realpath(root)
  let real = top
  for (const [index, segment] of segments.entries()) {
    const entry = await entryIn(real, segment)
    const next =
      entry &&
      (await ifPresent(realpath(entry)).catch((error: unknown) => {
        if (hasCode(error, 'ELOOP')) return null
        throw error
      }))
    if (!next) return { real, rest: segments.slice(index), dangling: entry !== null }
    const fromTop = path.relative(top, next)
    if (fromTop.split(path.sep)[0] === '..' || path.isAbsolute(fromTop)) throw outside(relative)
    real = next
  }
  return { real, rest: [], dangling: false }
}

/** The real path of a workspace file or folder, in whatever letter case it has; null when it is absent. */
export async function resolveInside(root: string, relative: string): Promise<string | null> {
  const { real, rest } = await descend(root, relative)
  return rest.length ? null : real
}

/** Where to write a workspace path: what exists of it in its own letter case, then the rest as given. */
export async function writableInside(root: string, relative: string): Promise<string> {
  const { real, rest, dangling } = await descend(root, relative)
  if (dangling) {
    throw new BenchError('input', `"${relative}" leads through a link to nothing.`, 'Remove or repair the link.')
  }
  return path.join(real, ...rest)
}

/** A real path inside the workspace, as a path from its root with forward slashes. */
export async function fromRoot(root: string, real: string): Promise<string> {
  return path
    .relative(await realpath(root), real)
    .split(path.sep)
    .join('/')
}
