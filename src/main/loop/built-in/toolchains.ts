import path from 'node:path'
import { z } from 'zod'

/** One folder of the project, as text alone. Names are from that folder. */
export interface Folder {
  files: string[]
  /** Empty for a file that is absent. */
  read(name: string): Promise<string>
}

/** Each command is made of fixed words and plain names, so a file's text never becomes part of one. */
export interface Toolchain {
  name: 'Node.js' | 'Python' | 'Rust' | 'Go' | 'PlatformIO' | 'CMake' | '.NET' | 'Make'
  manifest: string
  tools: string[]
  commands: { configure?: string; build?: string; test?: string; lint?: string; coverage?: string }
  /** What fetches its dependencies on a fresh machine. */
  install?: string
  description?: string
  deviceSigns?: string[]
  /** Why a command that one would expect is left out. */
  doubt?: string
}

type Detector = (folder: Folder) => Promise<Toolchain | null>

export const PYTHON = process.platform === 'win32' ? 'python' : 'python3'
const PLAIN_NAME = /^\w[\w.-]*$/

const only = (condition: unknown, value: string): string | undefined => (condition ? value : undefined)
const firstOf = ({ files }: Folder, ...names: string[]): string | undefined =>
  names.find((name) => files.includes(name))
const anyLike = ({ files }: Folder, pattern: RegExp): boolean => files.some((file) => pattern.test(file))
const named = (text: string, names: string): string[] =>
  names.split(' ').filter((name) => new RegExp(String.raw`(?<![\w-])${name}(?![a-z\d])`, 'i').test(text))
const uncommented = (text: string): string => text.replace(/^[ \t]*[#;].*/gm, '')
const tomlDescription = (text: string): string | undefined => /^description\s*=\s*"([^"\n]+)"/m.exec(text)?.[1]

const table = z.record(z.string(), z.string()).catch({})
const optionalText = z.string().optional().catch(undefined)
const packageJson = z.object({
  description: optionalText,
  packageManager: optionalText,
  scripts: table,
  dependencies: table,
  devDependencies: table,
})

const node: Detector = async (folder) => {
  const manifest = firstOf(folder, 'package.json')
  if (!manifest) return null
  let read: z.infer<typeof packageJson>
  try {
    read = packageJson.parse(JSON.parse(await folder.read(manifest)))
  } catch {
    return { name: 'Node.js', manifest, tools: [], commands: {}, doubt: 'package.json is not valid JSON' }
  }
  const { description, packageManager, scripts, dependencies, devDependencies } = read
  const uses = (names: string): string[] =>
    names.split(' ').filter((name) => dependencies[name] ?? devDependencies[name])
  const manager =
    ['pnpm', 'yarn', 'bun'].find(
      (name) => packageManager?.startsWith(`${name}@`) || anyLike(folder, new RegExp(`^${name}[.-]lock`)),
    ) ?? 'npm'
  const script = (...names: string[]): string | undefined => {
    const name = names.find((each) => scripts[each] && !scripts[each].includes('no test specified'))
    return name && (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`)
  }
  return {
    name: 'Node.js',
    manifest,
    description,
    tools: [manager, ...uses('typescript vite react svelte vue electron vitest jest mocha eslint prettier')],
    commands: {
      build: script('build', 'compile'),
      test: script('test'),
      lint: script('lint'),
      coverage: script('coverage', 'test:coverage'),
    },
    install: manager === 'npm' && firstOf(folder, 'package-lock.json') ? 'npm ci' : `${manager} install`,
    deviceSigns: uses('serialport usb node-hid modbus-serial johnny-five'),
  }
}

const python: Detector = async (folder) => {
  const tests = folder.files.filter((file) => /^(tests?\/(.*\/)?)?(test_[^/]*|[^/]*_test)\.py$/.test(file))
  const manifest = firstOf(folder, 'pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'Pipfile') ?? tests[0]
  if (!manifest) return null
  const settings = folder.files.filter((file) =>
    /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|requirements[^/]*\.txt)$/.test(file),
  )
  const text = uncommented((await Promise.all(settings.map((file) => folder.read(file)))).join('\n'))
  const hints = `${text}\n${folder.files.filter((file) => /^\.?(pytest|ruff|flake8|mypy)\b/.test(file)).join(' ')}`
  const manager = ['uv', 'poetry'].find((name) => firstOf(folder, `${name}.lock`))
  const run = manager ? `${manager} run python -m` : `${PYTHON} -m`
  const [first = ''] = tests
  const declared = named(hints, 'pytest').length > 0 || anyLike(folder, /(^|\/)conftest\.py$/)
  const unittest = !declared && /\bunittest\.TestCase|import .*\bTestCase/.test(await folder.read(first))
  const runner = unittest ? 'unittest' : only(declared || first, 'pytest')
  const start = first.includes('/') ? ` -s ${first.split('/')[0]}` : ''
  const [linter] = named(hints, 'ruff flake8')
  const checkers = [runner, linter].filter((name) => name !== undefined)
  const wanted = firstOf(folder, 'requirements.txt') ? ['-r requirements.txt'] : []
  if (/^\[(project|build-system)\]/m.test(text) || firstOf(folder, 'setup.py')) wanted.push('-e .')
  wanted.push(...checkers.filter((name) => name !== 'unittest'))
  return {
    name: 'Python',
    manifest,
    description: tomlDescription(text),
    tools: [manager ?? 'pip', ...checkers, ...named(hints, 'mypy')],
    commands: {
      test: runner && `${run} ${unittest ? `unittest discover${start}` : runner}`,
      lint: linter && `${run} ${linter === 'ruff' ? 'ruff check .' : linter}`,
    },
    install: manager
      ? `pip install ${manager} && ${manager} ${manager === 'uv' ? 'sync' : 'install'}`
      : only(wanted.length, `pip install ${wanted.join(' ')}`),
    deviceSigns: named(text, 'pyserial pyvisa pyusb hidapi pymodbus minimalmodbus nidaqmx pymeasure python-can'),
  }
}

const rust: Detector = async (folder) => {
  const manifest = firstOf(folder, 'Cargo.toml')
  if (!manifest) return null
  const text = uncommented(await folder.read(manifest))
  // On an embedded target, `cargo test` hands the program to a runner, which flashes it.
  const config = (await folder.read('.cargo/config.toml')) + (await folder.read('.cargo/config'))
  const flashes = /^\s*runner\s*=/m.test(config)
  return {
    name: 'Rust',
    manifest,
    description: tomlDescription(text),
    tools: ['cargo'],
    commands: { build: 'cargo build', test: only(!flashes, 'cargo test'), lint: 'cargo clippy' },
    deviceSigns: named(text, 'serialport rusb hidapi embedded-hal cortex-m'),
    doubt: only(flashes, 'cargo has a runner, so its tests may flash a board'),
  }
}

const go: Detector = async (folder) => {
  const manifest = firstOf(folder, 'go.mod')
  if (!manifest) return null
  const golangci = anyLike(folder, /^\.golangci\./)
  return {
    name: 'Go',
    manifest,
    tools: golangci ? ['golangci-lint'] : [],
    commands: { build: 'go build ./...', test: 'go test ./...', lint: golangci ? 'golangci-lint run' : 'go vet ./...' },
    deviceSigns: named(await folder.read(manifest), 'go.bug.st/serial tarm/serial gousb periph.io'),
  }
}

const platformio: Detector = async (folder) => {
  const manifest = firstOf(folder, 'platformio.ini')
  if (!manifest) return null
  const sections = uncommented(await folder.read(manifest)).split(/^(?=\[)/m)
  const native = sections.find(
    (section) => /^\[env:[\w-]+\]/.test(section) && /^platform\s*=\s*native\b/m.test(section),
  )
  const environment = native?.slice('[env:'.length, native.indexOf(']'))
  return {
    name: 'PlatformIO',
    manifest,
    tools: [],
    commands: {
      build: only(!sections.some((section) => /^targets\s*=.*(upload|program)/m.test(section)), 'pio run'),
      test: environment && `pio test -e ${environment}`,
    },
    install: 'pip install platformio',
    deviceSigns: ['PlatformIO'],
    doubt: only(!environment, 'platformio.ini has no native environment, so its tests would upload to a board'),
  }
}

const cmake: Detector = async (folder) => {
  const manifest = firstOf(folder, 'CMakeLists.txt')
  if (!manifest) return null
  const text = uncommented(await folder.read(manifest))
  const tested = /\b(enable_testing|add_test)\s*\(|include\s*\(\s*CTest/i.test(text)
  return {
    name: 'CMake',
    manifest,
    tools: tested ? ['ctest'] : [],
    commands: {
      configure: 'cmake -S . -B build',
      build: 'cmake --build build',
      test: only(tested, 'ctest --test-dir build -C Debug --output-on-failure'),
    },
    deviceSigns: named(text, 'Zephyr pico_sdk_init IDF_PATH'),
  }
}

const dotnet: Detector = async (folder) => {
  const projects = folder.files.filter((file) => /\.(cs|fs|vb)proj$/.test(file))
  const solutions = folder.files.filter((file) => /^[^/]+\.slnx?$/.test(file))
  const manifest = solutions[0] ?? projects.find((file) => !file.includes('/'))
  if (!manifest) return null
  const text = (await Promise.all(projects.slice(0, 50).map((file) => folder.read(file)))).join('\n')
  const tools = named(text, 'xunit NUnit MSTest')
  const target = PLAIN_NAME.test(path.basename(manifest)) ? ` ${manifest}` : ''
  return {
    name: '.NET',
    manifest,
    tools,
    commands: {
      build: `dotnet build${target}`,
      test: only(tools.length || text.includes('Microsoft.NET.Test.Sdk'), `dotnet test${target}`),
      lint: only(firstOf(folder, '.editorconfig'), `dotnet format${target} --verify-no-changes`),
    },
    deviceSigns: named(text, 'System.IO.Ports NModbus HidSharp Ivi.Visa'),
  }
}

const FLASHING = /\b(flash|upload|avrdude|openocd|esptool|dfu-util)\b|^program /

/** A Makefile's targets, and those of them that may write to a board, by themselves or through a prerequisite. */
function targetsOf(text: string): { targets: string[]; flashing: string[] } {
  const rules = [...text.matchAll(/^(\w[\w. -]*):(?!:?=)(.*)((?:\r?\n\t.*)*)/gm)].flatMap(
    ([, names = '', needs = '', recipe]) =>
      names
        .trim()
        .split(/ +/)
        .map((name) => ({ name, needs: needs.split(/\s+/), own: FLASHING.test(`${name} ${needs} ${recipe}`) })),
  )
  const flashing = new Set(rules.filter(({ own }) => own).map(({ name }) => name))
  for (const found of flashing) for (const { name, needs } of rules) if (needs.includes(found)) flashing.add(name)
  return { targets: rules.map(({ name }) => name), flashing: [...flashing] }
}

const make: Detector = async (folder) => {
  const manifest = firstOf(folder, 'GNUmakefile', 'makefile', 'Makefile')
  if (!manifest) return null
  const text = uncommented(await folder.read(manifest))
  const { targets, flashing } = targetsOf(text)
  const target = (...names: string[]): string | undefined => {
    const name = names.find((each) => targets.includes(each) && !flashing.includes(each))
    return name && `make ${name}`
  }
  const builds = targets[0] && !/^(help|clean|install|test|check|lint|run|deploy)$/.test(targets[0])
  return {
    name: 'Make',
    manifest,
    tools: [],
    commands: {
      build: target('build', 'all') ?? only(builds && !flashing.length, 'make'),
      test: target('test', 'check'),
      lint: target('lint'),
      coverage: target('coverage'),
    },
    deviceSigns: named(text, 'avrdude openocd esptool st-flash dfu-util'),
    doubt: only(flashing.length, `the Makefile's ${flashing.join(', ')} may write to a board`),
  }
}

/** Make is last: where it only wraps another toolchain, it fills the gaps. */
export const DETECTORS: Detector[] = [node, python, rust, go, platformio, cmake, dotnet, make]
