// The code check "coverage": it runs the test commands again, under the toolchain's own coverage tool.
import { mkdtemp, rm } from 'node:fs/promises'
import path from 'node:path'
import { readText } from '../../system/files'
import { builtInOf, commandText, type CodeCheckCommand, withoutShell } from '../code-check-command'
import type { CodeCheckContext, CodeCheckOutcome } from './context'
import { COVERAGE_TOOLS, type CoverageTool, type FileCoverage, pythonTool } from './coverage-tools'
import { ownFiles } from './parts'
import { filesIn, isTestCheck, isTestFile, NO_TESTS, testCommands } from './tests'
import { PYTHON } from './toolchains'

const FILES_NAMED = 10
const NOT_THE_PRODUCT =
  /(^|\/)(examples?|samples?|docs?|references|records|outputs|milestones|\.[^./][^/]*)\/|(^|\/)(setup|conftest|noxfile)\.py$|\.config\.\w+$/i

const isProduct = (file: string): boolean => !isTestFile(file) && !NOT_THE_PRODUCT.test(file)

function wordsOf({ command }: CodeCheckCommand): string[] {
  if (!Array.isArray(command)) return []
  return command[0] === 'pytest' ? [PYTHON, '-m', ...command] : command
}

const toolFor = (test: CodeCheckCommand): CoverageTool | undefined =>
  COVERAGE_TOOLS.find((tool) => tool.measures(wordsOf(test)))

export const isMeasurable = (test: CodeCheckCommand): boolean => toolFor(test) !== undefined

/** Only the code checks that test are run, so that a test which they leave out, as one that needs a device, stays out. */
async function testsOf({ codeChecks, cwd }: CodeCheckContext): Promise<CodeCheckCommand[]> {
  const tests = codeChecks.filter(({ name }) => isTestCheck(name))
  const found = tests.some(builtInOf) ? await testCommands(cwd) : []
  return [...found, ...tests.filter((codeCheck) => !builtInOf(codeCheck))].map((test) =>
    Array.isArray(test.command) ? test : withoutShell(commandText(test)),
  )
}

type Measured = { files: FileCoverage[]; code: number | null } | { skipped: string }

async function measure(context: CodeCheckContext, test: CodeCheckCommand, code: string[]): Promise<Measured> {
  const tool = toolFor(test)
  if (!tool) return { skipped: `Benchgate cannot measure "${commandText(test)}".` }
  const prefix = test.folder ? path.posix.join(test.folder, '/') : ''
  const sources = code.flatMap((file) =>
    file.startsWith(prefix) && tool.code.test(file) ? file.slice(prefix.length) : [],
  )
  if (sources.length === 0) return { skipped: 'There is no code besides the tests.' }
  const folder = path.join(context.cwd, prefix)
  const scratch = await mkdtemp(path.join(context.sandbox.scratch, 'coverage-'))
  try {
    const report = path.join(scratch, 'lcov.info')
    const exit = await tool.measure({
      words: wordsOf(test),
      folder,
      sources,
      report,
      run: (command, options) => context.run({ command, folder: test.folder }, options),
    })
    if (exit === 'missing') return { skipped: `To have coverage measured, install ${tool.needs}.` }
    const files = tool.read((await readText(report)) ?? '').map((each) => {
      const file = path.relative(folder, path.resolve(folder, each.file)).replaceAll('\\', '/')
      return { ...each, file: prefix + file }
    })
    // Go names a file by its module's path. Other tools may also list what git ignores.
    const isOwn = ({ file }: FileCoverage): boolean => file.endsWith('.go') || code.includes(file)
    return { files: files.filter(isOwn), code: exit }
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 })
  }
}

/** Python code with no test at all has no coverage. As ever, that is said only where the tool is installed. */
async function untested({ run }: CodeCheckContext, code: string[]): Promise<Measured> {
  const files = code.filter((file) => pythonTool.code.test(file)).map((file) => ({ file, found: 1, hit: 0 }))
  const hasTool = files.length && (await run({ command: [PYTHON, '-c', 'import coverage'] }, { quiet: true })) === 0
  return hasTool ? { files, code: 0 } : { skipped: NO_TESTS }
}

function percentOf(files: FileCoverage[]): number {
  const sum = (key: 'found' | 'hit'): number => files.reduce((total, file) => total + file[key], 0)
  return Math.floor((100 * sum('hit')) / sum('found'))
}

function leastCovered(files: FileCoverage[]): string[] {
  return [...new Set(files.map(({ file }) => file))]
    .map((name) => ({ name, percent: percentOf(files.filter(({ file }) => file === name)) }))
    .filter(({ percent }) => percent < 100)
    .sort((a, b) => a.percent - b.percent)
    .slice(0, FILES_NAMED)
    .map(({ name, percent }) => `${name}: ${percent} %`)
}

/** `first` notes the first measurement that it is given, and returns that one from then on. */
export async function checkCoverage(
  context: CodeCheckContext,
  target: number,
  first: (percent: number) => number,
): Promise<CodeCheckOutcome> {
  const { cwd, say } = context
  const code = ownFiles(await filesIn(cwd)).filter(
    (file) => isProduct(file) && COVERAGE_TOOLS.some((tool) => tool.code.test(file)),
  )
  if (code.length === 0) {
    first(100)
    return { skipped: 'There is no Python, JavaScript, Go or Rust code yet.' }
  }
  const results: Measured[] = []
  for (const test of await testsOf(context)) results.push(await measure(context, test, code))
  const hasTests = results.length > 0
  if (!hasTests) results.push(await untested(context, code))
  const measured = results.filter((result) => 'files' in result)
  const skipped = [...new Set(results.flatMap((result) => ('skipped' in result ? result.skipped : [])))].join(' ')
  if (measured.length === 0) return { skipped }
  const files = measured.flatMap((result) => result.files)
  const percent = percentOf(files)
  const failed = measured.find((result) => result.code !== 0)
  if (failed) return { code: failed.code }
  if (Number.isNaN(percent)) return { skipped: "The coverage tool found none of the project's code." }
  const needed = Math.min(target, first(percent))
  if (!hasTests && needed === 0) return { skipped: NO_TESTS }
  if (percent < needed) say(['Least covered:', ...leastCovered(files)].join('\n  '))
  const why = needed < target ? ', which the project had when it was first measured' : ''
  say(`The tests run ${percent} % of the code. The code check asks for ${needed} %${why}. ${skipped}`)
  return { code: percent < needed ? 1 : 0 }
}
