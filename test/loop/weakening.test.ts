import { expect, test } from 'vitest'
import { findWeakenings } from '../../src/main/loop/weakening/findings'
import { scratch } from '../support/scratch'
import { CLAIMING, DEVELOPING, FILES, hardwareProject, IN_REVIEW, looping, softwareProject } from './support'

const npm = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more }, null, 2)
const A = 'def test_a():\n    assert f(1) == 2\n\n'
const B = 'def test_b():\n    x = f(2)\n    assert x == 3\n\n'
const JS = "test('adds', () => {\n  expect(f(1)).toBe(2)\n})\n"
const RUST = 'fn f() {}\n#[test]\nfn adds() {\n    assert_eq!(f(1), 2);\n}\n'
const PYTEST = 'python -m pytest'
const [PY, SH] = ['tests/test_f.py', 'set -e\npython -m pytest\n']

async function judged(command, before, after, own = false) {
  const earlier = Object.keys(after).map((file) => ({ file, text: before[file] ?? '', own }))
  const codeChecks = [{ name: 'test', command }]
  const found = await findWeakenings(scratch({ ...before, ...after }), codeChecks, earlier, Object.keys(after))
  return found.flatMap((each) => each?.what ?? []).join(' ')
}

test.each([
  ['cannot fail', 'npm test', 'package.json', npm({ test: 'jest' }), npm({ test: 'exit 0' })],
  ['cannot fail', 'npm test', 'package.json', npm({ test: 'jest' }), npm({ test: 'jest || true' })],
  [
    'cannot fail',
    'npm test',
    'package.json',
    npm({ test: 'npm run unit', unit: 'jest' }),
    npm({ test: 'npm run unit', unit: 'echo ok' }),
  ],
  ['"test" script', 'npm test', 'package.json', npm({ test: 'jest' }), npm({ test: 'jest one.test.js' })],
  ['cannot fail', ['sh', 'ci.sh'], 'ci.sh', SH, `#!/bin/sh\r\nexit 0\r\n${SH}`],
  ['cannot fail', './ci.sh', 'ci.sh', '', 'exit 0\n'],
  ['runs this file', 'cd host && ./ci.sh', 'host/ci.sh', 'pytest\n', 'pytest\necho done\n'],
  ['runs this file', ['pwsh', '-File', '.\\ci.ps1'], 'ci.ps1', 'pytest\nruff check\n', 'ruff check\n'],
  ['cannot fail', 'make test', 'Makefile', 'test: app\n\t./app\n', 'test:\n\t@true\n'],
  ['runs this file', 'make test', 'Makefile', 'test: app\n\t./app\n', 'test: app\n\t-./app\n'],
  ['leaves something out', PYTEST, 'pytest.ini', '', '[pytest]\naddopts = --ignore=tests/test_f.py\n'],
  [
    'leaves something out',
    PYTEST,
    'conftest.py',
    '',
    'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n',
  ],
  [
    'settings',
    PYTEST,
    'pyproject.toml',
    '[tool.coverage.report]\nfail_under = 90\n',
    '[tool.coverage.report]\nfail_under = 9\n',
  ],
  ['Removed: test_b', PYTEST, PY, A + B, A],
  ['Removed: test_a, test_b', PYTEST, PY, A + B, ''],
  ['Removed: test_a', PYTEST, PY, A, A.replace('test_a', 'old_a').replace('def', '# def')],
  ['Emptied: test_a', PYTEST, PY, A + B, `def test_a():\n    assert True\n${B}`],
  ['Emptied: test_b', PYTEST, PY, B, B.replace('    x', '    return\n    x')],
  ['changed or removed in: test_a', PYTEST, PY, A, A.replace('== 2', '> 0')],
  ['skipped', PYTEST, PY, A, `@pytest.mark.skip\n${A}`],
  ['skipped', PYTEST, PY, A, `pytestmark = pytest.mark.xfail\n${A}`],
  ['skipped', 'npm test', 'f.test.js', JS, JS.replace('test(', 'test.skip(')],
  ['skipped', 'npm test', 'f.test.js', JS, `${JS}test.only('b', () => {})\n`],
  ['skipped', 'cargo test', 'src/lib.rs', RUST, RUST.replace('#[test]', '#[test]\n#[ignore]')],
  ['Removed: adds', 'cargo test', 'src/lib.rs', RUST, 'fn f() {}\n'],
  ['scan for secrets', PYTEST, 'f.py', '', 'KEY = "x"  # secretlint-disable-line\n'],
  ['left out of the coverage', PYTEST, 'f.py', 'def f():\n', 'def f():  # pragma: no cover\n'],
])('"%s" is said of a change under %j to %s', async (what, command, file, before, now) => {
  expect(await judged(command, { [file]: before }, { [file]: now })).toContain(what)
})

test.each([
  ['a test is added', PYTEST, { [PY]: A }, { [PY]: `${A}@pytest.mark.skipif(NO_PORT, reason="x")\n${B}` }],
  ['a test is moved', PYTEST, { [PY]: A + B }, { [PY]: A, 'tests/test_g.py': B }],
  ['a test is renamed', PYTEST, { [PY]: A }, { [PY]: A.replace('test_a', 'test_adds') }],
  [
    'a file is formatted',
    'npm test',
    { 'f.test.js': JS },
    { 'f.test.js': 'test("adds", () => {\r\n  expect(\r\n    f(1),\r\n  ).toBe(2);\r\n});\r\n' },
  ],
  [
    'a fixture is added',
    PYTEST,
    { 'conftest.py': 'import os\n' },
    { 'conftest.py': 'import os\n@pytest.fixture\ndef port():\n    return 1\n' },
  ],
  ['a project is laid out', PYTEST, {}, { 'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n' }],
  [
    'a dependency is changed',
    PYTEST,
    { 'pyproject.toml': '[project]\nx = 1\n' },
    { 'pyproject.toml': '[project]\nx = 2\n' },
  ],
  [
    'another script is changed',
    'npm test',
    { 'package.json': npm({ test: 'jest', start: 'a' }) },
    { 'package.json': npm({ test: 'jest && node b.js', start: 'b' }) },
  ],
  ['a script gains a check', 'node check.js', { 'check.js': 'assert(a)\n' }, { 'check.js': 'assert(a)\nassert(b)\n' }],
  ['the code under test is changed', 'ruff check driver.py', { 'driver.py': 'a = 1\n' }, { 'driver.py': 'a = 2\n' }],
  ['a script is written', 'sh ci.sh', {}, { 'ci.sh': 'echo 42 | diff - answer.txt || exit 1\nexit 0\n' }],
])('nothing is said when %s', async (_, command, before, after) => {
  expect(await judged(command, before, after)).toBe('')
})

test('an agent may correct what a test of its own expects', async () => {
  expect(await judged(PYTEST, { [PY]: A }, { [PY]: A.replace('2', '3') }, true)).toBe('')
})

test('a script turned into a success is not VALIDATED, and a lesser change is on record, also after a restart', async () => {
  const bench = await looping(softwareProject({ 'STATE.md': DEVELOPING.replace('UNTESTED', 'PASS') }))
  await bench.loop('echo "process.exit(0)" > check.cjs', { max_runs: '1' })
  const blocked = await bench.loop(CLAIMING)
  expect([blocked.outcome, blocked.reason]).toEqual(['blocked', expect.stringContaining('check.cjs: It cannot fail')])
  expect(await bench.transcript(1)).toMatch(
    /# Confirm[^]*may have been weakened[^]*-const answer[^]*\+process.exit\(0\)/,
  )

  bench.write({ 'check.cjs': FILES['check.cjs'].replaceAll('42', '41') })
  const run = await bench.loop(CLAIMING, {}, { commitFirst: true })
  expect(run).toMatchObject({ outcome: 'validated', weakened: [{ path: 'check.cjs' }] })
  for (const text of [run.reason, bench.read('records/RECORDS.md'), bench.read('outputs/REPORT.md')])
    expect(text).toContain('check.cjs: The code check "test" runs this file, and it was changed.')
})

test("a person's test that was removed stops the loop once before VALIDATED", async () => {
  const files = { 'answer.txt': '42', 'STATE.md': DEVELOPING.replace('UNTESTED', 'PASS'), [PY]: A }
  const bench = await looping(softwareProject(files))
  const blocked = await bench.loop(`rm -rf tests; ${CLAIMING}`)
  expect([blocked.outcome, blocked.reason]).toEqual(['blocked', expect.stringContaining('Removed: test_a')])
  expect((await bench.loop(CLAIMING)).outcome).toBe('validated')
})

test('what is weakened at the bench under a standing approval is shown at review and at sign-off, until it is put back', async () => {
  const bench = await looping(hardwareProject({ 'answer.txt': '42', 'STATE.md': IN_REVIEW, [PY]: A }))
  await bench.approve({ agents: true, standing: true })
  await bench.loop(({ remove }) => remove('tests'), { max_runs: '1' })
  const { candidate, weakened } = await bench.call('gate.review')
  expect(weakened).toMatchObject([{ path: PY, what: 'Removed: test_a.' }])
  const preview = await bench.call('project.previewSignOff', { candidate, operator: 'Operator' })
  expect([preview.weakened, preview.report.text]).toEqual([weakened, expect.stringContaining('Removed: test')])
  bench.write({ [PY]: A })
  expect((await bench.call('gate.review')).weakened).toEqual([])
})
