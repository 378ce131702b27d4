import { readdir, stat } from 'node:fs/promises'
import path from 'node:path'
import { listSome } from '../../../shared/words'
import { ifPresent, readText } from '../../system/files'
import { resolveInside } from '../../system/paths'
import { inWorker } from '../../system/worker'
import { projectFiles } from '../../workspace/candidate/files'
import { type Language, LANGUAGES } from './programs'
import { librariesIn, type Python } from './python'

const LISTING_CHARS = 3000
const NAME_CHARS = 80
const NAMED = 8
/** From the fullest listing to the shortest: how many folders deep it goes, and how many files it names in each. */
const DETAILS = [
  [8, 60],
  [4, 30],
  [3, 12],
  [2, 8],
  [1, 8],
] as const

const CI =
  /^(\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml|\.circleci\/config\.yml|Jenkinsfile|\.?(gitlab-ci|travis|appveyor|azure-pipelines|bitbucket-pipelines|pre-commit-config)\.ya?ml)$/
const MANIFEST =
  /^([^/]+\/)?(pyproject\.toml|setup\.py|requirements[^/]*\.txt|(uv|poetry|yarn|bun|Cargo)\.lock|Pipfile|environment\.ya?ml|package(-lock)?\.json|pnpm-lock\.yaml|Cargo\.toml|go\.mod|platformio\.ini|CMakeLists\.txt|Makefile|[^/]+\.(sln|csproj))$/
const ENVIRONMENTS = ['.venv', 'venv', 'env']

export interface FolderFacts {
  count: number
  listing: string
  languages: Language[]
  manifests: string
  ci: string
  /** The project's own Python environment. */
  python: Python | null
}

/** A name on one line, of a bounded length. */
const shown = (name: string): string =>
  name.replace(/\p{Cc}/gu, '?').slice(0, NAME_CHARS) + (name.length > NAME_CHARS ? '…' : '')

function linesOf(files: string[], depth: number, most: number): string[] {
  const folders = new Map<string, string[]>()
  for (const file of files) {
    const parts = file.split('/')
    const cut = Math.min(depth, parts.length - 1)
    const [folder, name] = [parts.slice(0, cut).join('/') || '.', parts.slice(cut).join('/')]
    if (!folders.get(folder)?.push(name)) folders.set(folder, [name])
  }
  return [...folders].map(
    ([folder, names]) => `${shown(folder)}/: ${listSome(names.map(shown), folder === '.' ? Math.max(most, 30) : most)}`,
  )
}

/** A line for each folder, in as much detail as the budget allows. What is left out is counted. */
export function listingOf(files: string[]): string {
  const depthOf = (file: string): number => file.split('/').length
  const sorted = files
    .map((file) => ({ file, depth: depthOf(file) }))
    .sort((a, b) => a.depth - b.depth || (a.file < b.file ? -1 : 1))
    .map(({ file }) => file)
  let lines: string[] = []
  for (const [depth, most] of DETAILS) {
    lines = linesOf(sorted, depth, most)
    if (lines.join('\n').length <= LISTING_CHARS) return lines.join('\n')
  }
  let room = LISTING_CHARS
  const kept = lines.filter((line) => (room -= line.length + 1) >= 0)
  return [...kept, `and ${lines.length - kept.length} more folders`].join('\n')
}

/** It is read and never run: its interpreter and its .pth files are the workspace's own code. */
async function virtualEnvironment(root: string, name: string): Promise<Python | null> {
  const inside = (file: string): Promise<string | null> => resolveInside(root, `${name}/${file}`)
  const list = async (folder: string): Promise<string[]> => {
    const real = await inside(folder)
    return (real && (await ifPresent(readdir(real)))) || []
  }
  const settings = await inside('pyvenv.cfg')
  if (!settings || !(await stat(settings)).isFile()) return null
  const version = /^version(?:_info)? *= *(\d+\.\d+(?:\.\d+)?)/m.exec((await readText(settings)) ?? '')?.[1]
  const folders = [
    'Lib',
    ...(await list('lib')).filter((each) => /^(python|pypy)/.test(each)).map((each) => `lib/${each}`),
  ]
  const entries = await Promise.all(folders.map((folder) => list(`${folder}/site-packages`)))
  return {
    command: path.join(name, (await inside('Scripts')) ? 'Scripts' : 'bin', 'python'),
    version: version ?? 'of an unknown version',
    libraries: librariesIn(entries.flat()),
  }
}

export const { readFolderFacts } = inWorker({
  async readFolderFacts(root: string): Promise<FolderFacts> {
    const files = await projectFiles(root, 'outputs/runs')
    const named = (pattern: RegExp): string => listSome(files.filter((file) => pattern.test(file)).map(shown), NAMED)
    // An environment that is a link to somewhere else, or that cannot be read, is left out.
    const pythons = await Promise.all(ENVIRONMENTS.map((name) => virtualEnvironment(root, name).catch(() => null)))
    return {
      count: files.length,
      listing: listingOf(files),
      languages: (Object.keys(LANGUAGES) as Language[]).filter((name) =>
        files.some((file) => LANGUAGES[name].files.test(file)),
      ),
      manifests: named(MANIFEST),
      ci: named(CI),
      python: pythons.find((each) => each !== null) ?? null,
    }
  },
})
