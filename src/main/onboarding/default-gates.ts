import { Document, visit } from 'yaml'
import { BUILT_IN } from '../../shared/model/gates'
import { isMeasurable } from '../loop/built-in/coverage'
import { isTestGate } from '../loop/built-in/tests'
import { type BuiltIn, builtInOf, gateSetting, withoutShell } from '../loop/gate-command'

/** Adds a built-in gate for each of tests, coverage and secrets that the project has no command for. */
export function withDefaultGates(given: Record<string, string>): Record<string, string> {
  const gates = { ...given }
  if (!Object.keys(given).some(isTestGate)) gates.test = `${BUILT_IN} test`
  const tests = Object.entries(gates).flatMap(([name, text]) => (isTestGate(name) ? withoutShell(text) : []))
  if (tests.some((test) => builtInOf(test) ?? isMeasurable(test))) gates.coverage ??= `${BUILT_IN} coverage 80%`
  gates.secrets ??= `${BUILT_IN} secrets`
  return gates
}

export function describeBuiltIn(gate: BuiltIn): string {
  if (gate.kind === 'coverage')
    return `asks that the tests run ${gate.percent} % of the code, or as much as they do now. It needs a tool such as coverage.py.`
  return gate.kind === 'test'
    ? 'runs the tests that the project has by then. They must need no device.'
    : 'keeps keys and tokens out of the commits.'
}

/** The `gates:` of loop.yaml, with each list on one line. */
export function gatesSetting(gates: Record<string, string>): string {
  const settings = Object.entries(gates).map(([name, text]) => [name, gateSetting(text)] as const)
  const document = new Document({ gates: Object.fromEntries(settings) })
  visit(document, {
    Seq(_, list) {
      list.flow = true
    },
  })
  return document.toString({ lineWidth: 0, blockQuote: false, flowCollectionPadding: false }).trimEnd()
}
