import { Document, visit } from 'yaml'
import { BUILT_IN } from '../../shared/model/code-checks'
import { isMeasurable } from '../loop/built-in/coverage'
import { isTestCheck } from '../loop/built-in/tests'
import { type BuiltIn, builtInOf, codeCheckSetting, withoutShell } from '../loop/code-check-command'

/** Adds a built-in code check for each of tests, coverage and secrets that the project has no command for. */
export function withDefaultCodeChecks(given: Record<string, string>): Record<string, string> {
  const codeChecks = { ...given }
  if (!Object.keys(given).some(isTestCheck)) codeChecks.test = `${BUILT_IN} test`
  const tests = Object.entries(codeChecks).flatMap(([name, text]) => (isTestCheck(name) ? withoutShell(text) : []))
  if (tests.some((test) => builtInOf(test) ?? isMeasurable(test))) codeChecks.coverage ??= `${BUILT_IN} coverage 80%`
  codeChecks.secrets ??= `${BUILT_IN} secrets`
  return codeChecks
}

export function describeBuiltIn(codeCheck: BuiltIn): string {
  if (codeCheck.kind === 'coverage')
    return `asks that the tests run ${codeCheck.percent} % of the code, or as much as they do now. It needs a tool such as coverage.py.`
  return codeCheck.kind === 'test'
    ? 'runs the tests that the project has by then. They must need no device.'
    : 'keeps keys and tokens out of the commits.'
}

/** The `gates:` of loop.yaml, with each list on one line. */
export function codeChecksSetting(codeChecks: Record<string, string>): string {
  const settings = Object.entries(codeChecks).map(([name, text]) => [name, codeCheckSetting(text)] as const)
  const document = new Document({ gates: Object.fromEntries(settings) })
  visit(document, {
    Seq(_, list) {
      list.flow = true
    },
  })
  return document.toString({ lineWidth: 0, blockQuote: false, flowCollectionPadding: false }).trimEnd()
}
