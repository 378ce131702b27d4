import { readdir, stat } from 'node:fs/promises'
import path from 'node:path'
import picomatch from 'picomatch'
import { isMilestonePaper } from '../../../shared/model/milestone'
import { ifPresent } from '../../system/files'
import { unignoredPaths } from '../../system/git'
import { everyFile, matcher, MAX_FILES, tidyGlob, tooMany, walk } from '../../system/walk'

const NOT_CODE = /^(records\/|outputs\/|loop\.yaml$)|\.(md|markdown)$/i

/** bench.yaml's adjustments: globs, or the names of folders. */
export interface CandidateRules {
  include: string[]
  exclude: string[]
}

/** Git lists a submodule or a nested repository as one path; what it holds is code all the same. */
export async function projectFiles(root: string): Promise<string[]> {
  const listed = await unignoredPaths(root)
  if (listed === null) return everyFile(root)
  if (listed.length > MAX_FILES) throw tooMany(root)
  const expanded = await Promise.all(
    listed
      .filter((entry) => entry.endsWith('/'))
      .map(async (entry) => {
        const name = entry.slice(0, -1)
        const repository = await stat(path.join(root, name, '.git')).catch(() => null)
        const inside = repository && (await readdir(path.dirname(path.join(root, name)), { withFileTypes: true }))
        if (!inside?.some((item) => item.name === path.basename(name) && item.isDirectory())) return [name]
        return (await projectFiles(path.join(root, name))).map((file) => `${name}/${file}`)
      }),
  )
  return [...listed.filter((entry) => !entry.endsWith('/')), ...expanded.flat()]
}

async function includedFiles(root: string, glob: string): Promise<string[]> {
  const { base } = picomatch.scan(tidyGlob(glob))
  const isFile = (await ifPresent(stat(path.join(root, base))))?.isFile()
  return isFile ? [base] : (await walk(root, base, /^\.git$/)).filter((file) => matcher([glob])(file))
}

/** The paths that a candidate covers as code. Benchgate's own records are never among them. */
export async function candidateFiles(root: string, rules: CandidateRules): Promise<string[]> {
  const excluded = matcher(rules.exclude)
  const usual = (await projectFiles(root)).filter((file) => !NOT_CODE.test(file))
  const included = (await Promise.all(rules.include.map((glob) => includedFiles(root, glob)))).flat()
  const own = /^(records\/(ledger\/|RECORDS\.md$|HUMAN_INPUTS\.md$)|outputs\/runs\/|STATE\.md$)/i
  return [...new Set([...usual, ...included])].filter(
    (file) => !excluded(file) && !own.test(file) && !isMilestonePaper(file),
  )
}
