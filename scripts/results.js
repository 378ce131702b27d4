import path from 'node:path'
import { ROOT } from './programs.js'

/** @typedef {{ file: string, outcome: 'passed' | 'failed' | 'skipped', reason?: string, failure?: string }} Result */

const FAILURE_LINES = 6

/**
 * The summary repeats the start of each failure, since a long log is often cut to its end.
 * @param {string} title
 * @param {string | undefined} message
 * @returns {string | undefined}
 */
const failureOf = (title, message) => message && [title, ...message.split('\n').slice(0, FAILURE_LINES)].join('\n    ')

/**
 * @param {any} report vitest's JSON report
 * @returns {Result[]}
 */
export function readVitest(report) {
  return report.testResults.flatMap(({ name, status, message, assertionResults }) => {
    const file = path.relative(ROOT, name).replaceAll(path.sep, '/')
    const results = assertionResults.map(({ status, fullName, meta, failureMessages }) => ({
      file,
      outcome: status === 'passed' || status === 'failed' ? status : 'skipped',
      reason: /\[(needs .+?)\]/.exec(fullName)?.[1] ?? meta?.reason,
      failure: failureOf(fullName, failureMessages?.[0]),
    }))
    // A file that does not load, or whose hook throws, has no failed test of its own.
    const broken = status === 'failed' && !results.some(({ outcome }) => outcome === 'failed')
    return broken ? [...results, { file, outcome: 'failed', failure: failureOf('the file', message) }] : results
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
  const own = specs.flatMap(({ file, title, tests }) =>
    tests.map(({ status, projectName, annotations, results }) => ({
      file: `test/e2e/${file} in ${projectName}`,
      outcome: { expected: 'passed', skipped: 'skipped' }[status] ?? 'failed',
      reason: annotations.find(({ type }) => type === 'skip')?.description,
      failure: failureOf(title, results?.[0]?.error?.message),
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
      ...new Set(failed.map(({ file, failure }) => `Failed ${file}${failure ? `: ${failure}` : ''}`)),
      ...(forbidden ? ['BENCHGATE_NO_SKIP=1 allows no skip.'] : []),
      `${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`,
    ],
    ok: passed.length > 0 && failed.length === 0 && !forbidden,
  }
}
