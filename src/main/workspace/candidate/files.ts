import { readdir, stat } from 'node:fs/promises'
import path from 'node:path'
import picomatch from 'picomatch'
import { isMilestonePaper } from '../../../shared/model/milestone'
import { ifPresent } from '../../system/files'
import { unignoredPaths } from '../../system/git'
import { everyFile, isInCache, matcher, MAX_FILES, tidyGlob, tooMany, walk } from '../../system/walk'

/** No candidate covers it, and it grows with each run. */
const RUNS_FOLDER = 'outputs/runs'

const NOT_CODE = /^(records\/|outputs\/|loop\.yaml$)|\.(md|markdown)$/i

/** What can be run, imported or compiled, and the settings files that tools pick up by themselves. */
export const SOURCE =
  /\.(py[iwxd]?|pth|ipynb|[cm]?[jt]sx?|sh|bash|ps[dm]?1|bat|cmd|exe|dll|so|dylib|c|cc|cpp|h|hpp|ino|rs|go|java|cs|m|lua|pl|rb|tcl|vi|toml|ya?ml|cfg|ini|env|mk|cmake)$|(^|\/)(\.[^/]*|[^./]+|package\.json|requirements[^/]*\.txt|CMakeLists\.txt)$/i

/** bench.yaml's adjustments: globs, or the names of folders. */
export interface CandidateRules {
  include: string[]
  exclude: string[]
}

/** Git lists a submodule or a nested repository as one path; what it holds is code all the same. `except` is a folder that is not entered. */
export async function projectFiles(root: string, except?: string): Promise<string[]> {
  const listed = await unignoredPaths(root, except)
  if (listed === null) return everyFile(root, except)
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

/** A link to a folder is kept, since what the glob names may lie behind it. */
async function includedFiles(root: string, glob: string): Promise<string[]> {
  const { base } = picomatch.scan(tidyGlob(glob))
  if ((await ifPresent(stat(path.join(root, base))))?.isFile()) return [base]
  const matches = matcher([glob])
  const kept = (await walk(root, base, /^\.git$/, RUNS_FOLDER)).map(async (file) => {
    if (matches(file)) return [file]
    // A link that leads nowhere hides nothing.
    const target = isInCache(file) ? null : await stat(path.join(root, file)).catch(() => null)
    return target?.isDirectory() && glob.includes('**') && !(await isEnvironment(root, file)) ? [file] : []
  })
  return (await Promise.all(kept)).flat()
}

/** Whether a path lies in a cache, or in a Python environment of any name. */
export async function isEnvironment(root: string, file: string): Promise<boolean> {
  if (isInCache(file)) return true
  const folders = file.split('/').map((_, at, names) => path.join(root, ...names.slice(0, at + 1)))
  const marks = folders.flatMap((folder) => ['pyvenv.cfg', 'conda-meta'].map((name) => stat(path.join(folder, name))))
  return (await Promise.allSettled(marks)).some(({ status }) => status === 'fulfilled')
}

const OWN = /^(records\/(ledger\/|(RECORDS|HUMAN_INPUTS)(\.part-\d{3,6})?\.md$)|outputs\/runs\/|STATE\.md$)/i

/** Benchgate's own records are never covered. */
function leftOutBy({ exclude }: CandidateRules): (file: string) => boolean {
  const excluded = matcher(exclude)
  return (file) => excluded(file) || OWN.test(file) || isMilestonePaper(file)
}

/** Whether the rules cover a path that git does not ignore. */
export function coveredBy(rules: CandidateRules): (file: string) => boolean {
  const [leftOut, included] = [leftOutBy(rules), matcher(rules.include)]
  return (file) => (!NOT_CODE.test(file) || included(file)) && !leftOut(file)
}

/** The paths that a candidate covers as code. Some may be links to folders. */
export async function candidateFiles(root: string, rules: CandidateRules): Promise<string[]> {
  const leftOut = leftOutBy(rules)
  const usual = (await projectFiles(root, RUNS_FOLDER)).filter((file) => !NOT_CODE.test(file))
  const included = (await Promise.all(rules.include.map((glob) => includedFiles(root, glob)))).flat()
  return [...new Set([...usual, ...included])].filter((file) => !leftOut(file))
}
