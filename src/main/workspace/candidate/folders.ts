// What lies in the folders that a listing gives as one path: a linked folder, or one that git could not list.
import { access, constants, realpath } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../../shared/errors'
import { entriesIn, isInCache, openablePaths } from '../../system/walk'
import { type CandidateRules, coveredBy, isEnvironment, projectFiles, SOURCE } from './files'

/** Where the project's results go. A link there is usually a short cut to them. */
const RESULTS = /^(records|outputs)(\/|$)/i

export function uncoverable(file: string, cause: string, fix: string): BenchError {
  const next = `${fix}, or name it under candidate.exclude in bench.yaml if it cannot affect a device.`
  return new BenchError('input', `${file} ${cause}, so an approval cannot cover it.`, next)
}

export const unreadable = (file: string): BenchError => uncoverable(file, 'may not be read', 'Change its permissions')

/** The path from a folder to what it holds, with forward slashes. Null for what lies outside it. */
function pathIn(folder: string, real: string): string | null {
  const names = path.relative(folder, real).split(path.sep)
  return names[0] === '..' || path.isAbsolute(names.join(path.sep)) ? null : names.join('/')
}

/** Gives a function that lists the covered files in such a folder. `listed` is what the candidate covers already. */
export function folderReader(
  root: string,
  rules: CandidateRules,
  listed: string[],
): (folder: string) => Promise<string[]> {
  const covers = coveredBy(rules)
  const seen = new Set<string>()
  return async (folder) => {
    if (RESULTS.test(folder) && !rules.include.length) return []
    if (await isEnvironment(root, folder)) return []
    const top = await realpath(root)
    const files: string[] = []
    for (const each of await openablePaths(path.join(root, folder))) {
      const real = await realpath(each)
      const inside = pathIn(top, real)
      if (inside === '' || seen.has(real)) continue
      seen.add(real)
      if (pathIn(real, top) !== null)
        throw uncoverable(folder, 'links to a folder that holds the workspace', 'Link to the code itself')
      // A second name for a part of the project adds nothing to it.
      if (inside !== null && inside !== folder && listed.some((file) => file.startsWith(`${inside}/`))) continue
      if (!(await entriesIn(real))) {
        // No program can run what is in a folder that it may not enter.
        const [entered] = await Promise.allSettled([access(each, constants.X_OK)])
        if (entered.status === 'fulfilled') throw unreadable(folder)
        continue
      }
      const counts = (file: string): boolean =>
        inside === null ||
        !RESULTS.test(inside) ||
        (SOURCE.test(file) && !/^outputs\/runs(\/|$)/i.test(`${inside}/${file}`))
      const held = await projectFiles(real).catch((error: unknown) => {
        throw error instanceof BenchError
          ? uncoverable(folder, 'leads to too many files', 'Link to the code itself')
          : error
      })
      for (const file of held) if (!isInCache(file) && counts(file)) files.push(`${folder}/${file}`)
    }
    return files.filter(covers)
  }
}
