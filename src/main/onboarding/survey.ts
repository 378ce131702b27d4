import { readdir, realpath, stat } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../shared/errors'
import type { Findings } from '../../shared/model/setup'
import { projectFiles } from '../workspace/candidate/files'
import { Station } from '../station/station'
import { ifPresent, readText } from '../system/files'
import { resolveInside } from '../system/paths'
import { DETECTORS, type Folder, type Toolchain } from './toolchains'
import { occupant } from './write'

const MAX_MANIFEST_BYTES = 2 ** 20
const FOREIGN = ['node_modules', 'vendor', 'third_party', '.pio']
/** The usual folders for a build's products, and who makes each. */
const PRODUCTS: Record<string, Toolchain['name'][]> = {
  build: ['CMake', 'Make', 'Node.js', 'Python'],
  dist: ['Node.js', 'Python'],
  target: ['Rust'],
  obj: ['.NET', 'Make'],
}
/** The folder that running each toolchain's gates makes. */
const LITTER: Partial<Record<Toolchain['name'], string>> = {
  CMake: 'build/',
  Python: '__pycache__/',
  Rust: 'target/',
  PlatformIO: '.pio/',
}
const NOT_A_PART = /^(examples?|samples?|docs?|tests?|references|records|outputs)$/i
const LANGUAGES = Object.entries({
  TypeScript: /\.[cm]?tsx?$/,
  JavaScript: /\.[cm]?jsx?$/,
  Python: /\.(py|ipynb)$/,
  Rust: /\.rs$/,
  Go: /\.go$/,
  C: /\.c$/,
  'C++': /\.(cpp|cc|cxx|hpp|ino)$/,
  'C#': /\.cs$/,
  'F#': /\.fs$/,
  Java: /\.java$/,
  Verilog: /\.s?v$/,
  VHDL: /\.vhdl?$/,
  LabVIEW: /\.vi$/,
  PowerShell: /\.ps1$/,
  Shell: /\.sh$/,
})

export interface Part extends Toolchain {
  /** Empty for the root. */
  folder: string
}

export interface Survey {
  findings: Findings
  paths: string[]
  parts: Part[]
  gates: Record<string, string>
  /** The folders for git to ignore. One that is there, and that no toolchain explains, may hold code. */
  products: string[]
}

export const inFolder = ({ folder }: Part, command: string): string => (folder ? `cd ${folder} && ${command}` : command)

export const litterOf = ({ name, folder }: Part): string[] =>
  LITTER[name] ? [path.posix.join(folder, LITTER[name])] : []
const isUnder = (folder: string, file: string): boolean => `/${file}`.includes(`/${folder}/`)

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
async function partsOf(root: string, paths: string[]): Promise<Part[]> {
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

function gatesOf(parts: Part[]): Record<string, string> {
  const gates: Record<string, string> = {}
  for (const kind of ['build', 'test', 'lint', 'coverage'] as const) {
    const able = parts.filter(({ commands }) => commands[kind])
    for (const part of able) {
      const beside = able.some((other) => other !== part && other.folder === part.folder)
      if (part.name === 'Make' && beside) continue
      const suffix = [part.folder, beside ? part.name.replace(/\W/g, '').toLowerCase() : ''].filter(Boolean)
      gates[kind in gates ? [kind, ...suffix].join('-') : kind] = inFolder(part, part.commands[kind] ?? '')
    }
  }
  return gates
}

/** Reads a folder, which need not exist. It runs nothing from it. */
export async function survey(folder: string): Promise<Survey> {
  const real = await ifPresent(realpath(folder))
  if (real) await (await Station.open()).site(real)
  else if (await readdir(folder).catch(({ code }: NodeJS.ErrnoException) => code === 'ENOTDIR'))
    throw new BenchError('input', `${folder} is not a folder.`, "Give the path of a project's folder.")
  const root = real ?? path.resolve(folder)
  const all = real ? (await projectFiles(root)).sort() : []
  const without = (folders: string[]): string[] => all.filter((file) => !folders.some((name) => isUnder(name, file)))
  const parts = await partsOf(root, without([...FOREIGN, ...Object.keys(PRODUCTS)]))
  const products = Object.entries(PRODUCTS)
    .filter(
      ([name, makers]) => parts.some((part) => makers.includes(part.name)) || !all.some((file) => isUnder(name, file)),
    )
    .map(([name]) => name)
  const paths = without([...FOREIGN, ...products])
  const languages = LANGUAGES.map(([name, pattern]) => ({ name, files: paths.filter((file) => pattern.test(file)) }))
    .filter(({ files }) => files.length)
    .sort((a, b) => b.files.length - a.files.length)
  const findings = {
    root,
    files: paths.length,
    languages: languages.map(({ name }) => name),
    description: parts.find(({ description }) => description)?.description?.slice(0, 300) ?? null,
    deviceSigns: [...new Set(parts.flatMap(({ deviceSigns }) => deviceSigns ?? []))],
    answered: (await occupant(root, 'PROJECT.md')) !== null,
  }
  return { findings, paths, parts, gates: gatesOf(parts), products }
}
