// Sets up a fresh clone, runs the suites of the named tiers that this computer can, and names those that it cannot.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { findProgram, inRoot, run } from './programs.js'
import { readPlaywright, readVitest, readVitestUnderWine, summarise } from './results.js'
import { setUp } from './setup.js'
import { fetchNativeModules, WINE, WINE_NEED } from './wine.js'

/** @typedef {import('./results.js').Result} Result */

/** The projects of vitest.config.ts and playwright.config.ts in each tier. */
const TIERS = {
  quick: { vitest: ['quick-*'], playwright: ['chromium'] },
  slow: { vitest: ['install', 'long-*'], playwright: ['electron'], wine: true },
  extra: { vitest: ['extra-*'], playwright: [] },
  wine: { vitest: [], playwright: [], wine: true },
}
/** What vitest runs when it is itself under Wine. */
const UNDER_WINE = ['test/gate/', 'test/bench/', 'test/windows/']
// Tiers that are named together share each runner, so that one's tests fill the time in which the other's wait.
const tiers = process.argv.slice(2).map((name) => TIERS[name])

/** @param {'vitest' | 'playwright'} runner */
const projectsOf = (runner) => tiers.flatMap((tier) => tier[runner]).map((name) => `--project=${name}`)

/**
 * @param {string} name
 * @param {(report: string) => Promise<boolean>} start runs the tests, with their JSON report written to this file
 * @param {(report: any) => Result[]} read
 * @returns {Promise<Result[]>}
 */
async function collect(name, start, read) {
  const folder = mkdtempSync(path.join(tmpdir(), 'benchgate-report-'))
  const report = path.join(folder, 'report.json')
  const succeeded = await start(report)
  const results = existsSync(report) ? read(JSON.parse(readFileSync(report, 'utf8'))) : []
  rmSync(folder, { recursive: true })
  // A runner can fail outside any test, as on an unhandled rejection.
  const accountedFor = succeeded ? results.length > 0 : results.some(({ outcome }) => outcome === 'failed')
  return accountedFor ? results : [...results, { file: name, outcome: 'failed' }]
}

/**
 * @param {string[]} projects
 * @returns {(report: string) => Promise<boolean>}
 */
const vitest = (projects) => (report) => {
  const program = inRoot('node_modules', 'vitest', 'vitest.mjs')
  return run([
    process.execPath,
    program,
    'run',
    ...projects,
    '--reporter=default',
    '--reporter=json',
    `--outputFile.json=${report}`,
  ])
}

/** @param {string} report */
function playwright(report) {
  const headless = process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY
  const xvfb = headless && findProgram('xauth') && findProgram('xvfb-run')
  const display = xvfb ? [xvfb, '--auto-servernum', '--server-args=-screen 0 1600x1000x24'] : []
  const program = inRoot('node_modules', '@playwright', 'test', 'cli.js')
  return run([...display, process.execPath, program, 'test', ...projectsOf('playwright'), '--reporter=list,json'], {
    env: { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: report },
  })
}

/** @returns {Promise<Result[]>} */
async function wine() {
  if (!WINE)
    return [
      { file: 'the tests under Wine', outcome: 'skipped', reason: `needs ${WINE_NEED.what} (${WINE_NEED.enable})` },
    ]
  const { vitestUnderWine } = await import('./wine-vitest.js')
  await fetchNativeModules()
  // Both spend much of their time waiting for Wine's server.
  const results = await Promise.all([
    collect('vitest under Wine', (report) => vitestUnderWine(UNDER_WINE, report), readVitestUnderWine),
    collect('the journey under Wine', vitest(['--project=wine']), readVitest),
  ])
  return results.flat()
}

await setUp()
// One runner at a time. On an overloaded computer, an instrument's reply comes after its deadline.
const results = [
  ...(projectsOf('vitest').length > 0 ? await collect('vitest', vitest(projectsOf('vitest')), readVitest) : []),
  ...(projectsOf('playwright').length > 0 ? await collect('Playwright', playwright, readPlaywright) : []),
  ...(tiers.some((tier) => tier.wine) ? await wine() : []),
]
const { lines, ok } = summarise(results, process.env.BENCHGATE_NO_SKIP === '1')
console.log(`\n${lines.join('\n')}`)
process.exitCode = ok ? 0 : 1
