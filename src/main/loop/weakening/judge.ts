// Whether a change to one file may let the code checks pass with less checked. Adding tests never counts.
import path from 'node:path'
import { ALLOW_COMMENT, ALLOW_FILE } from '../../system/secrets'
import { isTestFile } from '../built-in/tests'
import { type CodeCheckScript, isHollow, isMakefile, scriptsIn } from './scripts'
import { lostTests, type Test, testsIn } from './tests'

export interface Versions {
  file: string
  /** Empty for a file that is absent. */
  before: string
  now: string
  /** Whether an agent made the file. */
  own: boolean
}

const SETTINGS =
  /^(\.?pytest\.(ini|toml)|\.coveragerc|\.?ruff\.toml|\.flake8|\.?mypy\.ini|(jest|vitest|playwright|eslint)\.config\.\w+|\.(mocharc|c8rc|nycrc|eslintrc|golangci)(\.\w+)?|\.npmrc)$/
/** Code that the test runner loads by itself. */
const HOOKS = /^(conftest|sitecustomize|noxfile)\.py$/
/** Files of which only some sections are about the checks. */
const SECTIONED = /^(pyproject\.toml|setup\.cfg|tox\.ini)$/
const CHECKERS = /^\[+(tool[.:])?(pytest|coverage|ruff|mypy|flake8|testenv)/
const NARROWS =
  /\b(ignore\w*|omit|exclude\w*|deselect|norecursedirs|python_(files|classes|functions)|collect-only|passWithNoTests|test(PathIgnore|PathPattern|Match|Regex|NamePattern)\w*|script-shell)\b|\s(-k|-m|--co)\b|testpaths(?!\W+tests?\W*$)/i
const ESCAPES =
  /collect_ignore|pytest_(ignore_collect|collection_modifyitems|runtest_makereport|sessionfinish|pyfunc_call)|\b(exit( \/b)? 0|_?exit\(0?\)|SystemExit\(0?\)|set \+e)|\|\| *(true|:)|^\.IGNORE|^\t@?-/im
const CHECKS = /test|assert|expect|check|exit\(1\)|throw|raise/i
export const NOT_COUNTED = String.raw`pragma: no cover|(c8|v8|istanbul) ignore`

export const isSettingsFile = (file: string): boolean =>
  [SETTINGS, HOOKS, SECTIONED, /^(package\.json|CMakeLists\.txt)$/].some((kind) =>
    kind.test(path.posix.basename(file)),
  ) || file === ALLOW_FILE

/** Rust keeps tests beside the code. */
export const mayHoldTests = (file: string): boolean =>
  file.endsWith('.rs') || (isTestFile(file) && /\.(py|[cm]?[jt]sx?|go|c|cc|cpp|cs|java|sh|ps1)$/.test(file))

const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter((line) => line && !/^\s*(#(?!\[)|\/\/)/.test(line))

/** The lines of `some` that `others` lacks. One that is there twice counts twice. */
function lacking(some: string[], others: string[]): string[] {
  const left = new Map<string, number>()
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1)
  return some.filter((line) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) ?? 0) < 0)
}

function compare(before: string, now: string): { removed: string[]; added: string[] } {
  const [was, is] = [linesOf(before), linesOf(now)]
  return { removed: lacking(was, is), added: lacking(is, was) }
}

/** The part of a settings file that bears on the checks. */
function settingsIn(name: string, text: string): string {
  if (SECTIONED.test(name))
    return text
      .split(/^(?=\[)/m)
      .filter((section) => CHECKERS.test(section))
      .join('')
  if (name === 'CMakeLists.txt')
    return text.match(/\b(add_test|enable_testing|set_tests_properties) ?\([^)]*\)/gi)?.join('\n') ?? ''
  if (name !== 'package.json') return SETTINGS.test(name) ? text : ''
  try {
    const { jest, mocha, c8, nyc } = JSON.parse(text) as Record<string, unknown>
    return JSON.stringify({ jest, mocha, c8, nyc }, null, 1).replace(/,$|^\s*[{}\]]+,?$/gm, '')
  } catch {
    // The code check then fails by itself.
    return ''
  }
}

function judgeSettings({ file, before, now, own }: Versions): string[] {
  const name = path.posix.basename(file)
  const isHook = HOOKS.test(name)
  const { removed, added } = isHook ? compare(before, now) : compare(settingsIn(name, before), settingsIn(name, now))
  const narrows = isHook ? /\b(skip|xfail)\b|autouse/ : NARROWS
  if (added.some((line) => ESCAPES.test(line) || (narrows.test(line) && (!isHook || !own))))
    return ['It now leaves something out of the checks, or can change their result.']
  return removed.length && !own ? ['The settings of the checks were changed.'] : []
}

function judgeScript({ file, before, now }: Versions, { codeCheck, script }: CodeCheckScript): string[] {
  if (script) {
    const [was, is] = [scriptsIn(before)[script], scriptsIn(now)[script]]
    const wasNone = was === undefined || isHollow(was) || was.includes('no test specified')
    const isKept = wasNone || is === was || (is?.startsWith(`${was} && `) && !/\|\||;/.test(is.slice(was.length)))
    return isKept
      ? []
      : [
          `The "${script}" script, which the code check "${codeCheck}" runs, was ${is === undefined ? 'removed' : 'changed'}.`,
        ]
  }
  if (!before || (!isMakefile(file) && isHollow(before))) return []
  const { removed, added } = compare(before, now)
  // A file of tests is judged by its tests.
  const isChanged =
    testsIn(before).length === 0 &&
    (removed.length > 0 || (added.length > 0 && !added.some((line) => CHECKS.test(line))))
  const isWeaker = isChanged || added.some((line) => ESCAPES.test(line))
  return isWeaker ? [`The code check "${codeCheck}" runs this file, and it was ${now ? 'changed' : 'removed'}.`] : []
}

function judgeAllowances({ file, before, now, own }: Versions): string[] {
  const gained = (pattern: string): boolean => {
    const marked = (text: string): string[] =>
      text.split('\n').filter((line) => new RegExp(pattern).test(line) && !line.includes('__main__'))
    return lacking(marked(now), marked(before)).length > 0
  }
  const allows = file === ALLOW_FILE ? compare(before, now).added.length > 0 : gained(ALLOW_COMMENT)
  return [
    ...(allows ? ['The scan for secrets is told to pass something over.'] : []),
    ...(!own && gained(NOT_COUNTED) ? ['Code is now left out of the coverage.'] : []),
  ]
}

/** What speaks against a change, as sentences. `elsewhere` are the tests that other changed files have now. */
export function judge(versions: Versions, scripts: CodeCheckScript[], elsewhere: Test[]): string[] {
  const { file, before, now, own } = versions
  if (before === now) return []
  const asScript = scripts.filter((each) => each.file === file).flatMap((each) => judgeScript(versions, each))
  const holdsTests = mayHoldTests(file) && (isTestFile(file) || testsIn(before).length > 0)
  const isHalted =
    holdsTests && before && compare(before, now).added.some((line) => /^\S/.test(line) && ESCAPES.test(line))
  return [
    ...new Set([
      ...asScript,
      ...(isSettingsFile(file) ? judgeSettings(versions) : []),
      ...(holdsTests || (scripts.some((each) => each.file === file) && asScript.length === 0)
        ? lostTests(before, now, elsewhere, !own)
        : []),
      ...(isHalted && asScript.length === 0 ? ['It now ends early, with success.'] : []),
      ...judgeAllowances(versions),
    ]),
  ]
}
