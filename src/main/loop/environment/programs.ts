import path from 'node:path'
import { locate } from '../agents/find'
import type { Sandbox } from '../sandbox'
import { type Python, PYTHON_PROBE, readProbe } from './python'

const PROBE_MS = 10_000
const PYTHONS = ['python', 'python3', 'py']
const MANAGERS = ['pip', 'pip3', 'uv', 'poetry', 'conda', 'micromamba', 'npm', 'pnpm', 'yarn', 'bun', 'cargo', 'vcpkg']
const TOOLS = ['node', 'gcc', 'clang', 'arm-none-eabi-gcc', 'rustc', 'go', 'dotnet', 'java', 'make', 'cmake', 'pio']

/** A language's programs are asked for their versions only if the project has such files. Python always is. */
export const LANGUAGES = {
  JavaScript: { files: /\.[cm]?[jt]sx?$|(^|\/)package\.json$/, programs: ['node'] },
  C: { files: /\.(c|cc|cpp|cxx|ino)$/, programs: ['gcc', 'clang', 'arm-none-eabi-gcc', 'cmake'] },
  Rust: { files: /\.rs$/, programs: ['rustc'] },
  Go: { files: /\.go$/, programs: ['go'] },
  '.NET': { files: /\.[cf]s$/, programs: ['dotnet'] },
  Java: { files: /\.java$/, programs: ['java'] },
}
export type Language = keyof typeof LANGUAGES

export interface Programs {
  python: Python | null
  /** Each with its version, if it was asked for one. */
  tools: string[]
  managers: string[]
}

/** Finds the programs that an agent has in a sandbox. Each is looked for, and run, at most once. */
class Prober {
  private readonly found: Promise<Map<string, string>>
  private readonly versions = new Map<string, Promise<string>>()
  private python: Promise<Python | null> | undefined

  constructor(private readonly sandbox: Sandbox) {
    const names = [...PYTHONS, ...MANAGERS, ...TOOLS]
    this.found = Promise.all(names.map(async (name) => [name, await locate(name, sandbox)] as const)).then(
      (all) => new Map(all.flatMap(([name, file]) => (file ? [[name, file] as const] : []))),
    )
  }

  /** Empty if it fails. Unconfined, it runs no program of the workspace, and none where it would read the workspace's settings. */
  private async ask(name: string, args: string[], signal: AbortSignal): Promise<string> {
    const { confined, root, scratch } = this.sandbox
    const file = (await this.found).get(name)
    if (!file || (!confined && isInside(root, file))) return ''
    const job = {
      offline: true,
      cwd: confined ? root : scratch,
      signal: AbortSignal.any([signal, AbortSignal.timeout(PROBE_MS)]),
    }
    // A program that cannot be started is one that the agent does not have either.
    const result = await this.sandbox.run([file, ...args], job).catch(() => null)
    return result?.code === 0 ? result.stdout : ''
  }

  private async findPython(signal: AbortSignal): Promise<Python | null> {
    for (const name of PYTHONS) {
      const python = readProbe(name, await this.ask(name, ['-B', '-c', PYTHON_PROBE], signal))
      if (python) return python
    }
    return null
  }

  private withVersion(name: string, signal: AbortSignal): Promise<string> {
    const known =
      this.versions.get(name) ??
      this.ask(name, [name === 'go' ? 'version' : '--version'], signal).then((printed) =>
        `${name} ${/\d{1,4}(\.\d{1,6}){1,3}/.exec(printed)?.[0] ?? ''}`.trim(),
      )
    this.versions.set(name, known)
    return known
  }

  async programs(languages: Language[], signal: AbortSignal): Promise<Programs> {
    const found = await this.found
    const used = languages.flatMap((language) => LANGUAGES[language].programs)
    const [python, ...tools] = await Promise.all([
      (this.python ??= this.findPython(signal)),
      ...TOOLS.filter((name) => found.has(name)).map((name) =>
        used.includes(name) ? this.withVersion(name, signal) : name,
      ),
    ])
    return { python, tools, managers: MANAGERS.filter((name) => found.has(name)) }
  }
}

function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file)
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative)
}

/** A run has one sandbox. */
const probers = new WeakMap<Sandbox, Prober>()

export function programsIn(sandbox: Sandbox, languages: Language[], signal: AbortSignal): Promise<Programs> {
  const prober = probers.get(sandbox) ?? new Prober(sandbox)
  probers.set(sandbox, prober)
  return prober.programs(languages, signal)
}
