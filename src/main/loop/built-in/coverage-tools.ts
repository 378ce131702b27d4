// How each toolchain's own tool is made to measure a test command.
import { existsSync } from 'node:fs'
import path from 'node:path'
import { readText } from '../../system/files'

/** Lines, or Go's statements. */
export interface FileCoverage {
  file: string
  found: number
  hit: number
}

export interface Measuring {
  /** The test command. */
  words: string[]
  /** The folder that it runs in, and the code under it. */
  folder: string
  sources: string[]
  /** The file to write the report to, in a folder of its own. */
  report: string
  run(words: string[], options?: { env?: Record<string, string>; quiet?: boolean }): Promise<number | null>
}

export interface CoverageTool {
  measures(words: string[]): boolean
  code: RegExp
  /** What to install. */
  needs: string
  /** Gives the tests' exit code, or `missing`. */
  measure(job: Measuring): Promise<number | null | 'missing'>
  read(report: string): FileCoverage[]
}

function readLcov(report: string): FileCoverage[] {
  return report
    .split(/^SF:/m)
    .slice(1)
    .map((record) => {
      const counts = [...record.matchAll(/^DA:\d+,(\d+)/gm)].map(([, count]) => Number(count))
      return { file: record.split(/\r?\n/)[0] ?? '', found: counts.length, hit: counts.filter(Boolean).length }
    })
}

function readGoProfile(report: string): FileCoverage[] {
  // With -coverpkg a block is listed once for each package that was tested.
  const blocks = new Map<string, FileCoverage>()
  for (const [, file = '', place, statements, count] of report.matchAll(/^(.+):(\S+) (\d+) (\d+)\r?$/gm)) {
    const [key, found] = [`${file}:${place}`, Number(statements)]
    blocks.set(key, { file, found, hit: Number(count) ? found : (blocks.get(key)?.hit ?? 0) })
  }
  return [...blocks.values()]
}

const runnerAt = (words: string[]): number =>
  words.findIndex((word, at) => /^(pytest|unittest)$/.test(word) && words[at - 1] === '-m')

export const pythonTool: CoverageTool = {
  measures: (words) => runnerAt(words) > 1,
  code: /\.py$/,
  needs: 'coverage.py 6.3 or later, with "pip install coverage"',
  async measure({ words, sources, report, run }) {
    const at = runnerAt(words)
    const [python, tests] = [words.slice(0, at - 1), words.slice(at)]
    const coverage = [...python, '-m', 'coverage']
    const env = { COVERAGE_FILE: `${report}.data` }
    const has = async (module: string): Promise<boolean> =>
      (await run([...python, '-c', `import ${module}`], { quiet: true })) === 0
    if (!(await has('coverage.lcovreport'))) return 'missing'
    // pytest-cov would take the measuring over.
    if (tests[0] === 'pytest' && (await has('pytest_cov'))) tests.push('--no-cov')
    // A file that no test imports is counted only if its folder is named, or is a package.
    const folders = new Set(sources.map((file) => `./${path.posix.dirname(file)}`))
    const source = `--source=${[...folders].filter((name) => !name.includes(',')).join(',')}`
    const code = await run([...coverage, 'run', '--parallel-mode', source, '-m', ...tests], { env })
    await run([...coverage, 'combine', '--quiet'], { env })
    await run([...coverage, 'lcov', '--quiet', '--fail-under=0', '--ignore-errors', '-o', report], { env })
    return code
  },
  read: readLcov,
}

const nodeTool: CoverageTool = {
  measures: ([manager = '']) => /^(npm|pnpm|yarn)$/.test(manager),
  code: /\.[cm]?[jt]sx?$/,
  needs: 'c8 or, for Vitest, @vitest/coverage-v8, with "npm install --save-dev"',
  async measure({ words, folder, report, run }) {
    const has = (name: string): boolean => existsSync(path.join(folder, 'node_modules', name))
    const out = path.dirname(report)
    const script = /"test"\s*:\s*"([^"]*)"/.exec((await readText(path.join(folder, 'package.json'))) ?? '')?.[1] ?? ''
    const test = [...words, ...(words[0] === 'npm' && !words.includes('--') ? ['--'] : [])]
    if (/\bjest\b[^&|;]*$/.test(script))
      return run([...test, '--coverage', '--coverageReporters=lcovonly', `--coverageDirectory=${out}`])
    if (/\bvitest\b[^&|;]*$/.test(script)) {
      if (!has('@vitest/coverage-v8')) return 'missing'
      const options = ['enabled', 'reportOnFailure', 'reporter=lcovonly', `reportsDirectory=${out}`]
      return run([...test, ...options.map((option) => `--coverage.${option}`)])
    }
    if (!has('c8')) return 'missing'
    const options = ['--all', '--reporter=lcovonly', `--reports-dir=${out}`, `--temp-directory=${report}.data`]
    return run(['node', 'node_modules/c8/bin/c8.js', ...options, ...words])
  },
  read: readLcov,
}

const goTool: CoverageTool = {
  measures: ([go, test]) => go === 'go' && test === 'test',
  code: /\.go$/,
  needs: 'Go',
  measure: ({ words, report, run }) =>
    run(['go', 'test', '-coverpkg=./...', `-coverprofile=${report}`, ...words.slice(2)]),
  read: readGoProfile,
}

const rustTool: CoverageTool = {
  measures: ([cargo, test]) => cargo === 'cargo' && test === 'test',
  code: /\.rs$/,
  needs: 'cargo-llvm-cov, with "cargo install cargo-llvm-cov" and "rustup component add llvm-tools"',
  async measure({ words, report, run }) {
    if ((await run(['cargo', 'llvm-cov', '--version'], { quiet: true })) !== 0) return 'missing'
    return run(['cargo', 'llvm-cov', '--lcov', '--output-path', report, ...words.slice(2)])
  },
  read: readLcov,
}

export const COVERAGE_TOOLS = [pythonTool, nodeTool, goTool, rustTool]
