// Compares two versions of a test file by their text. It knows the usual ways to declare a test, and parses no language.
import { listSome } from '../../../shared/words'

const NAMED = 5
const DECLARATIONS = [
  /^\s*(?:async )?def (test\w*)\(/,
  /^\s*[xf]?(?:test|it)(?:\.\w+)*\(\s*(['"`])((?:(?!\1).)*)\1/,
  /^func (Test\w*)\(/,
  /^\s*(?:static )?void (test\w*)\(/,
  /^\s*TEST(?:_F|_P|_CASE)?\(([^)]*)\)/,
]
/** In Rust, C# and Java an attribute makes the next function a test. */
const ATTRIBUTE = /^\s*(#\[(\w+::)?test\b|\[(Fact|Theory|Test|TestMethod)\b|@Test\b)/
const DECORATOR = /^\s*(@|#\[|\[\w)/
const COMMENT = /^\s*(#(?!\[)|\/\/)/
const CHECK =
  /\b(assert\w*|expect|raises|should|TEST_ASSERT\w*|(EXPECT|ASSERT)_\w+|REQUIRE|CHECK|t\.(Error|Fatal)f?|require\.\w+)\b/i
const EMPTY_CHECK = /^\s*(self\.)?assert(True|\.ok|!)?[ (]*(true|1)\)?;?\s*$|expect\(true\)/i
const SKIP =
  /\b(mark\.(skip|skipif|xfail)|pytest\.(skip|xfail|importorskip)|unittest\.(skip\w*|expectedFailure)|skipTest|SkipTest|t\.Skip\w*|GTEST_SKIP|TEST_IGNORE\w*|DISABLED_\w+|Skip ?=|__test__ ?= ?False|(test|it|describe|suite|t)\.(skip|skipIf|todo|fails|fixme)|x(it|test|describe)\()|@skip|@Disabled|#\[ignore|\[Ignore|\b(skip|todo): ?true/g
const ONLY = /\b(test|it|describe)\.only\b|\bf(it|describe)\(['"`]/g
const RETURNS = /^\s*return;?\s*$/

/** The words of `lostTests` for a test that checks nothing any more. */
export const LOST = /\b(Removed|Emptied): |Tests are now skipped|The file was removed/

export interface Test {
  name: string
  /** Without its comments and blank lines. */
  lines: string[]
  /** Without its name, and however it is laid out. */
  body: string
}

const indentOf = (line: string): number => line.search(/\S/)
const squeezed = (text: string): string => text.replace(/[\s,;]/g, '').replaceAll('"', "'")
const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0
const codeOf = (text: string): string[] => text.split('\n').filter((line) => line.trim() && !COMMENT.test(line))

export function testsIn(text: string): Test[] {
  const lines = codeOf(text)
  return lines.flatMap((line, at) => {
    if (DECORATOR.test(line)) return []
    let start = at
    while (DECORATOR.test(lines[start - 1] ?? '')) start--
    const isMarked = lines.slice(start, at).some((each) => ATTRIBUTE.test(each))
    const patterns = isMarked ? [/(\w+) ?\(/] : DECLARATIONS
    const name = patterns.map((pattern) => pattern.exec(line)?.at(-1)).find(Boolean)
    if (!name) return []
    const isInside = (next: string): boolean => indentOf(next) > indentOf(line) || /^\s*[{})\]]/.test(next)
    let end = at + 1
    while (isInside(lines[end] ?? '')) end++
    const own = lines.slice(start, end)
    return [{ name, lines: own, body: squeezed(own.join('').replace(name, '')) }]
  })
}

/** The checks that are reached, which are those before a `return` at the top of the test. */
function checksOf({ lines }: Test): string[] {
  const inner = lines.filter((line) => !DECORATOR.test(line)).slice(1)
  const top = indentOf(inner.find((line) => line.trim() !== '{') ?? '')
  const end = lines.findIndex((line) => RETURNS.test(line) && indentOf(line) === top)
  return lines.slice(0, end < 0 ? undefined : end).filter((line) => CHECK.test(line) && !EMPTY_CHECK.test(line))
}

/** A test may check through a helper, so one with no check of its own is empty only if it does nothing either. */
const isBlank = ({ lines }: Test): boolean =>
  lines.filter((line) => !DECORATOR.test(line)).length > 1 &&
  lines
    .filter((line) => !DECORATOR.test(line))
    .slice(1)
    .every((line) => /^\s*(pass|\.\.\.|return;?|[{})\];]+)\s*$/.test(line) || EMPTY_CHECK.test(line))

/**
 * What has been lost from a test file. `elsewhere` are the tests that other changed files have now, as one may have
 * moved. `strict` also counts a check that was changed, as for tests that a person wrote.
 */
export function lostTests(before: string, now: string, elsewhere: Test[], strict: boolean): string[] {
  const [earlier, present] = [testsIn(before), testsIn(now)]
  const lost = { Removed: [] as string[], Emptied: [] as string[], 'Checks were changed or removed in': [] as string[] }
  const candidates = [...present, ...elsewhere]
  for (const test of earlier.filter(({ body }) => !candidates.some((other) => other.body === body))) {
    const namesakes = candidates.filter(({ name }) => name === test.name)
    const keeps = ({ lines }: Test): boolean =>
      checksOf(test).every((check) => squeezed(lines.join('')).includes(squeezed(check)))
    const isEmptied = (other: Test): boolean =>
      checksOf(test).length ? checksOf(other).length === 0 : isBlank(other) && !isBlank(test)
    if (namesakes.length === 0) lost.Removed.push(test.name)
    else if (namesakes.every(isEmptied)) lost.Emptied.push(test.name)
    else if (strict && !namesakes.some(keeps)) lost['Checks were changed or removed in'].push(test.name)
  }
  const found = Object.entries(lost).flatMap(([how, names]) =>
    names.length ? `${how}: ${listSome(names, NAMED)}.` : [],
  )

  // A new test may be skipped from the start, as where it needs a device.
  const [was, is] = [codeOf(before).join('\n'), codeOf(now).join('\n')]
  const fresh = present.filter(({ name }) => !earlier.some((test) => test.name === name))
  const skips = countOf(is, SKIP) - countOf(fresh.flatMap(({ lines }) => lines).join('\n'), SKIP)
  if (was && (skips > countOf(was, SKIP) || countOf(is, ONLY) > countOf(was, ONLY)))
    found.push('Tests are now skipped.')
  const checks = (text: string): number =>
    text.split('\n').filter((line) => CHECK.test(line) && !EMPTY_CHECK.test(line)).length
  if (earlier.length === 0 && checks(is) < checks(was))
    found.push(now ? 'Checks were removed.' : 'The file was removed.')
  return found
}
