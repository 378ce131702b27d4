import path from 'node:path'
import { ROOT } from './programs.js'

/** @typedef {{ file: string, outcome: 'passed' | 'failed' | 'skipped', reason?: string }} Result */

/**
 * @param {any} report vitest's JSON report
 * @returns {Result[]}
 */
export function readVitest(report) {
  return report.testResults.flatMap(({ name, status, assertionResults }) => {
    const file = path.relative(ROOT, name).replaceAll(path.sep, '/')
    const results = assertionResults.map(({ status, fullName, meta }) => ({
      file,
      outcome: status === 'passed' || status === 'failed' ? status : 'skipped',
      reason: /\[(needs .+?)\]/.exec(fullName)?.[1] ?? meta?.reason,
    }))
    // A file that does not load, or whose hook throws, has no failed test of its own.
    const broken = status === 'failed' && !results.some(({ outcome }) => outcome === 'failed')
    return broken ? [...results, { file, outcome: 'failed' }] : results
  })
}

/**
 * Leaves out the tests that need what Wine lacks, since the same command has run them there.
 * @param {any} report the JSON report of vitest under Wine
 * @returns {Result[]}
 */
export function readVitestUnderWine(report) {
  return readVitest(report)
    .filter(({ reason = '' }) => !/^needs (ptys \(|sh, signals|Linux's|links to|bubblewrap)/.test(reason))
    .map((result) => ({ ...result, file: `${result.file.replace(/^.*\/(?=test\/)/, '')} under Wine` }))
}

/**
 * @param {any} suite Playwright's JSON report, or a suite in it
 * @returns {Result[]}
 */
export function readPlaywright({ suites = [], specs = [] }) {
  const own = specs.flatMap(({ file, tests }) =>
    tests.map(({ status, projectName, annotations }) => ({
      file: `test/e2e/${file} in ${projectName}`,
      outcome: { expected: 'passed', skipped: 'skipped' }[status] ?? 'failed',
      reason: annotations.find(({ type }) => type === 'skip')?.description,
    })),
  )
  return [...own, ...suites.flatMap(readPlaywright)]
}

/**
 * @param {Result[]} results
 * @param {boolean} noSkip whether a skip fails the run
 * @returns {{ lines: string[], ok: boolean }}
 */
export function summarise(results, noSkip) {
  const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map((wanted) =>
    results.filter(({ outcome }) => outcome === wanted),
  )
  const forbidden = noSkip && skipped.length > 0
  return {
    lines: [
      ...new Set(skipped.map(({ file, reason }) => `Skipped ${file}: ${reason ?? 'no reason given'}`)),
      ...new Set(failed.map(({ file }) => `Failed ${file}`)),
      ...(forbidden ? ['BENCHGATE_NO_SKIP=1 allows no skip.'] : []),
      `${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`,
    ],
    ok: passed.length > 0 && failed.length === 0 && !forbidden,
  }
}
