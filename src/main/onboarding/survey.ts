import { readdir, realpath } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../shared/errors'
import type { Findings } from '../../shared/model/setup'
import { projectFiles } from '../workspace/candidate/files'
import { Station } from '../station/station'
import { ifPresent } from '../system/files'
import { FOREIGN, codeChecksOf, isUnder, type Part, partsOf, PRODUCTS } from '../loop/built-in/parts'
import type { Toolchain } from '../loop/built-in/toolchains'
import { occupant } from './write'

/** The folder that running each toolchain's code checks makes. */
const LITTER: Partial<Record<Toolchain['name'], string>> = {
  CMake: 'build/',
  Python: '__pycache__/',
  Rust: 'target/',
  PlatformIO: '.pio/',
}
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

export interface Survey {
  findings: Findings
  paths: string[]
  parts: Part[]
  codeChecks: Record<string, string>
  /** The folders for git to ignore. One that is there, and that no toolchain explains, may hold code. */
  products: string[]
}

export const litterOf = ({ name, folder }: Part): string[] =>
  LITTER[name] ? [path.posix.join(folder, LITTER[name])] : []

/** Reads a folder, which need not exist. It runs nothing from it. */
export async function survey(folder: string): Promise<Survey> {
  const real = await ifPresent(realpath(folder))
  if (real) await (await Station.open()).site(real)
  else if (await readdir(folder).catch(({ code }: NodeJS.ErrnoException) => code === 'ENOTDIR'))
    throw new BenchError('input', `${folder} is not a folder.`, "Give the path of a project's folder.")
  const root = real ?? path.resolve(folder)
  const all = real ? (await projectFiles(root)).sort() : []
  const without = (folders: string[]): string[] => all.filter((file) => !folders.some((name) => isUnder(name, file)))
  const parts = await partsOf(root, all)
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
  return { findings, paths, parts, codeChecks: codeChecksOf(parts), products }
}
