import { expect, test } from 'vitest'
import { survey } from '../../src/main/onboarding/survey'
import { hardwareOf, nextQuestion } from '../../src/shared/model/setup'
import { project } from './support'

const python = process.platform === 'win32' ? 'python' : 'python3'
const npm = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more }, null, 2)

test.each([
  [
    'npm',
    { 'package.json': npm({ build: 'tsc', test: 'vitest', lint: 'eslint' }) },
    { build: 'npm run build', test: 'npm test', lint: 'npm run lint' },
  ],
  ["npm's stub", { 'package.json': npm({ test: 'echo "Error: no test specified" && exit 1' }) }, {}],
  [
    'pnpm, saved on Windows',
    { 'package.json': `\uFEFF${npm({ test: 'jest' }).replaceAll('\n', '\r\n')}`, 'pnpm-lock.yaml': '' },
    { test: 'pnpm test' },
  ],
  ['a broken package.json', { 'package.json': '{' }, {}],
  [
    'pytest and ruff',
    { 'pyproject.toml': '[tool.pytest.ini_options]\n[tool.ruff]\n' },
    { test: `${python} -m pytest`, lint: `${python} -m ruff check .` },
  ],
  [
    'uv',
    { 'pyproject.toml': '[project]\n# ruff\n', 'uv.lock': '', 'tests/test_a.py': '' },
    { test: 'uv run python -m pytest' },
  ],
  [
    'unittest',
    { 'tests/test_a.py': 'class A(unittest.TestCase): pass' },
    { test: `${python} -m unittest discover -s tests` },
  ],
  ['Rust', { 'Cargo.toml': '' }, { build: 'cargo build', test: 'cargo test', lint: 'cargo clippy' }],
  [
    'Rust with a runner',
    { 'Cargo.toml': '', '.cargo/config.toml': 'runner = "probe-rs run"' },
    { build: 'cargo build', lint: 'cargo clippy' },
  ],
  ['Go', { 'go.mod': '' }, { build: 'go build ./...', test: 'go test ./...', lint: 'go vet ./...' }],
  [
    'CMake',
    { 'CMakeLists.txt': 'enable_testing()' },
    {
      configure: 'cmake -S . -B build',
      build: 'cmake --build build',
      test: 'ctest --test-dir build -C Debug --output-on-failure',
    },
  ],
  [
    'Make',
    { Makefile: 'CC := cc\r\napp: a.o\r\n\tcc a.o\r\ncheck: app\r\n\t./app\r\n' },
    { build: 'make', test: 'make check' },
  ],
  [
    'Make that flashes',
    { Makefile: 'all: app flash\ntest: load\n\t./t\nload: app\n\tavrdude app\napp:\n\tcc a.c\nflash:\n\tcp app /x\n' },
    {},
  ],
  [
    'Make around Go',
    { 'go.mod': '', Makefile: 'test:\n\tgo test\ncoverage:\n\tx\n' },
    { build: 'go build ./...', test: 'go test ./...', lint: 'go vet ./...', coverage: 'make coverage' },
  ],
  ['PlatformIO', { 'platformio.ini': '[env:uno]\nplatform = atmelavr\n' }, { build: 'pio run' }],
  [
    'PlatformIO on the host',
    { 'platformio.ini': '[env:uno]\r\nplatform = atmelavr\r\n[env:pc]\r\nplatform = native\r\n' },
    { build: 'pio run', test: 'pio test -e pc' },
  ],
  [
    '.NET',
    { 'Rig.sln': '', 'T/T.csproj': '<PackageReference Include="xunit" />' },
    { build: 'dotnet build Rig.sln', test: 'dotnet test Rig.sln' },
  ],
  [
    'two parts',
    { 'package.json': npm({ build: 'tsc' }), 'firmware/platformio.ini': '', 'examples/go.mod': '' },
    { build: 'npm run build', 'build-firmware': 'cd firmware && pio run' },
  ],
])('the code checks of %s are read from its files', async (_, files, codeChecks) => {
  expect((await survey(project(files).root)).codeChecks).toEqual(codeChecks)
})

const NOTHING = { root: '', files: 0, languages: [], description: null, deviceSigns: [], answered: false }

test('four questions come one at a time, and follow the answers', () => {
  const interview = (objective: string, found = NOTHING) => {
    const answers = {}
    const asked = []
    for (let question; (question = nextQuestion(answers, found));) {
      asked.push(question.text)
      answers[question.key] = question.key === 'objective' ? objective : ''
    }
    return asked
  }
  expect(interview('Control a laser')).toEqual([
    'What do you want to build or find out?',
    'What is on the bench?',
    'What must you see or measure to call it done?',
    'What must never be exceeded or done?',
  ])
  expect(interview('Software only: a laser simulator', { ...NOTHING, files: 2, languages: ['Go'] })).toEqual([
    'What should this project achieve next?',
    'Besides the Go code here, what is there to build on?',
    'How will you know that it works?',
    'Is anything off limits?',
  ])
  expect(interview('', { ...NOTHING, answered: true })).toEqual([])
})

test.each([
  ['A board with a 3.3 V rail', true],
  ['3 VMs, and API 2V1', null],
  ['A word counter', null],
  ['No hardware yet', null],
  ['The software only reads the sensor', true],
  ['It is not software only. There is a pump', true],
  ['Software only. It models a pump', false],
])('"%s" gives hardware %s', (have, value) => {
  expect(hardwareOf({ have }, NOTHING).value).toBe(value)
})
