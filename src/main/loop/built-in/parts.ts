// The toolchains of a project, and the code checks that they give. Nothing here runs any of the project's code.
import { stat } from 'node:fs/promises'
import { readText } from '../../system/files'
import { resolveInside } from '../../system/paths'
import { DETECTORS, type Folder, type Toolchain } from './toolchains'

const MAX_MANIFEST_BYTES = 2 ** 20
export const FOREIGN = ['node_modules', 'vendor', 'third_party', '.pio']
/** The usual folders for a build's products, and who makes each. */
export const PRODUCTS: Record<string, Toolchain['name'][]> = {
  build: ['CMake', 'Make', 'Node.js', 'Python'],
  dist: ['Node.js', 'Python'],
  target: ['Rust'],
  obj: ['.NET', 'Make'],
}
const NOT_A_PART = /^(examples?|samples?|docs?|tests?|references|records|outputs)$/i

export interface Part extends Toolchain {
  /** Empty for the root. */
  folder: string
}

export const inFolder = ({ folder }: Part, command: string): string => (folder ? `cd ${folder} && ${command}` : command)

export const isUnder = (folder: string, file: string): boolean => `/${file}`.includes(`/${folder}/`)

/** Less what was fetched or built. */
export const ownFiles = (files: string[]): string[] =>
  files.filter((file) => ![...FOREIGN, ...Object.keys(PRODUCTS)].some((name) => isUnder(name, file)))

function folderOf(root: string, paths: string[], name: string): Folder {
  const prefix = name && `${name}/`
  return {
    files: paths.flatMap((file) => (file.startsWith(prefix) ? file.slice(prefix.length) : [])),
    async read(file) {
      const real = await resolveInside(root, prefix + file).catch(() => null)
      const entry = real && (await stat(real))
      return (entry && entry.isFile() && entry.size <= MAX_MANIFEST_BYTES && (await readText(real))) || ''
    },
  }
}

/** The toolchains at the root, and those of other kinds one folder down, as in `firmware/` beside `host/`. */
export async function partsOf(root: string, files: string[]): Promise<Part[]> {
  const paths = ownFiles(files)
  const below = new Set(paths.flatMap((file) => /^(\w[\w-]{0,29})\//.exec(file)?.[1] ?? []))
  const parts: Part[] = []
  for (const name of ['', ...[...below].filter((each) => !NOT_A_PART.test(each)).slice(0, 50)]) {
    const folder = folderOf(root, paths, name)
    for (const detect of DETECTORS) {
      const found = await detect(folder)
      if (found && !parts.some((part) => !part.folder && part.name === found.name))
        parts.push({ ...found, folder: name })
    }
  }
  return parts
}

export function codeChecksOf(parts: Part[]): Record<string, string> {
  const codeChecks: Record<string, string> = {}
  for (const kind of ['configure', 'build', 'test', 'lint', 'coverage'] as const) {
    const able = parts.filter(({ commands }) => commands[kind])
    for (const part of able) {
      const beside = able.some((other) => other !== part && other.folder === part.folder)
      if (part.name === 'Make' && beside) continue
      const suffix = [part.folder, beside ? part.name.replace(/\W/g, '').toLowerCase() : ''].filter(Boolean)
      codeChecks[kind in codeChecks ? [kind, ...suffix].join('-') : kind] = inFolder(part, part.commands[kind] ?? '')
    }
  }
  return codeChecks
}
