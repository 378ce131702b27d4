import { expect, onTestFinished, test } from 'vitest'
import { parseConfig } from '../../src/main/loop/config'
import { withoutShell } from '../../src/main/loop/code-check-command'
import { runCodeChecks } from '../../src/main/loop/code-checks'
import { Sandbox } from '../../src/main/loop/sandbox'
import { project } from '../setup/support'
import { needs } from '../support/needs'
import { scratch, writeFiles } from '../support/scratch'
import { CLAIMING, cleanEnvironment, looping } from './support'

const CODE = 'def f():\n    return 1\n\ndef g():\n    a = 1\n    b = 2\n    return a + b\n'
const testOf = (...calls: string[]) =>
  `import unittest, lib\nclass T(unittest.TestCase):\n    def test_it(self):\n${calls.map((call) => `        self.assertTrue(lib.${call}())\n`).join('')}`

/** Runs the code checks that set-up wrote, with Debian's Python. */
async function gated(files = {}, env = {}) {
  const made = project(files)
  await made.setUp()
  const sandbox = await Sandbox.open({
    root: made.root,
    stationHome: made.home,
    env: { ...cleanEnvironment(), PATH: '/usr/bin:/bin', ...env },
  })
  onTestFinished(() => sandbox.close())
  const store = { state: { firstCoverage: {}, skippedGates: [] } }
  return async (changed = {}, names = ['coverage']) => {
    writeFiles(made.root, changed)
    const job = { cwd: made.root, signal: new AbortController().signal, store, names }
    const [result] = await runCodeChecks(sandbox, parseConfig(made.read('loop.yaml')), job)
    return result ? `${result.passed}: ${result.output}` : `skipped: ${store.state.skippedGates.at(-1).why}`
  }
}

test(...needs('a new project is held to 80 % once it has code', 'coverage'), async () => {
  const run = await gated()
  expect(await run()).toMatch(/^skipped: There is no .* code yet/)
  expect(await run({ 'lib.py': CODE })).toMatch(/^false: [^]*run 0 % of the code/)
  const unused = { 'tools/unused.py': 'x = 1\n' }
  expect(await run({ ...unused, 'tests/test_lib.py': testOf('f') })).toMatch(/^false: [^]*unused.py: 0 %[^]*run 42 %/)
  expect(await run({ 'tests/test_lib.py': testOf('f', 'g') })).toMatch(/^true: [^]*run 85 %/)
})

test(...needs('an older project, in a folder of its own, is held to what it had', 'coverage'), async () => {
  const run = await gated({ 'host/lib.py': CODE, 'host/tests/test_lib.py': testOf('f') })
  expect(await run({}, ['test'])).toMatch(/^true: [^]*Ran 1 test/)
  expect(await run()).toMatch(/^true: [^]*asks for 50 %/)
  expect(await run({ 'host/more.py': CODE })).toMatch(/^false: [^]*run 25 %/)
})

test(...needs('without its tool, coverage neither passes nor fails', 'coverage'), async () => {
  const PYTHONPATH = scratch({ 'coverage.py': 'raise ImportError' })
  const run = await gated(
    { 'lib.py': CODE, 'tests/test_lib.py': testOf('f') },
    { PYTHONPATH, PATH: `/usr/bin:/bin:${PYTHONPATH}` },
  )
  expect(await run()).toMatch(/^skipped: .*pip install coverage/)
})

test('a new project is not VALIDATED on its secrets code check, but with the tests that the agent then writes', async () => {
  const made = project()
  await made.setUp({ answers: { objective: 'Sum a column', success: 'It gives 6', hardware: false } })
  const bench = await looping(made)
  const run = await bench.loop(({ iteration, write, replace, claim }) => {
    replace('STATE.md', 'UNTESTED', 'PASS')
    if (iteration === 2) write('package.json', JSON.stringify({ scripts: { test: 'node -e "assert(1 + 5 === 6)"' } }))
    claim()
  })
  expect(run.iterations.map(({ gates: codeChecks }) => codeChecks.map(({ name }) => name))).toEqual([
    ['secrets'],
    ['test', 'secrets'],
  ])
  expect(run.iterations[0].reasons).toEqual([expect.stringContaining('There is no test yet')])
  expect([run.outcome, run.weakened]).toEqual(['validated', []])
  expect(made.read('records/RECORDS.md')).toContain('The code check "coverage" did not run')
  expect((await bench.loop(CLAIMING)).iterations).toEqual([])
})

test.each([
  ['npm test', { command: ['npm', 'test'] }],
  ['cd firmware && pio run', { command: ['pio', 'run'], folder: 'firmware' }],
  ...['a && b', 'A=1 make', 'exit 0', 'Invoke-Pester', 'grep "a b" c', 'ls *.py'].map((command) => [
    command,
    { command },
  ]),
])('set-up writes %j as %j', (text, codeCheck) => expect(withoutShell(text)).toEqual(codeCheck))

test.each([
  ['[built-in, coverage]', 'coverage, 80%'],
  ['{ run: [make], in: ../other }', 'inside the project'],
])('the code check %s is refused', (codeCheck, cause) =>
  expect(() => parseConfig(`gates:\n  a: ${codeCheck}`)).toThrow(cause),
)
