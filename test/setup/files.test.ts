import { existsSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import MarkdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { parseConfig } from '../../src/main/loop/config'
import { AGENT_TOOLS } from '../../src/shared/model/agent'
import { scratch, writeFiles } from '../support/scratch'
import { project } from './support'

const PUMP = { objective: 'Dose water with a pump', success: '- 10 mL ± 2 %\r\n- Stops within 1 s' }
const posix = test.skipIf(process.platform === 'win32')

test('a new project reads back as what was said, and nothing more', async () => {
  const { setUp, state, read, git } = project()
  const result = await setUp({ answers: PUMP })
  const found = await state()
  expect(found).toMatchObject({
    problems: [],
    phase: { value: 'SOFTWARE_DEVELOPMENT' },
    objective: { value: PUMP.objective },
    requirements: [
      { id: 'REQ-001', criterion: '10 mL ± 2 %', status: 'UNTESTED' },
      { id: 'REQ-002', criterion: 'Stops within 1 s', status: 'UNTESTED' },
    ],
    humanInputs: [{ id: 'H001' }],
    humanRequest: null,
    continuity: { inFlight: null, ruledOut: [] },
    procedures: { validation: null, shutdown: null, rollback: null },
  })
  expect(result.assumptions).toEqual([expect.stringContaining('hardware, since you wrote "pump"')])
  expect(result.unknowns).toContain('The safe limits of each device. None is assumed.')
  expect(parse(read('bench.yaml'))).toEqual({ version: 1, devices: {} })
  expect(Object.keys(JSON.parse(read('.claude/settings.json')).permissions)).toEqual(['deny'])
  expect(parseConfig(read('loop.yaml'))).toMatchObject({
    agent: null,
    hardware: true,
    codeChecks: [
      { name: 'test', command: ['built-in', 'test'] },
      { name: 'coverage', command: ['built-in', 'coverage', '80%'] },
      { name: 'secrets', command: ['built-in', 'secrets'] },
    ],
    maxRuns: 5,
    maxCost: 10,
    maxTimeMs: 7_200_000,
  })
  for (const [name, { input }] of Object.entries(AGENT_TOOLS))
    for (const word of [name, ...Object.keys(input.shape)]) expect(read('HARNESS.md')).toContain(`\`${word}\``)
  expect(git('ls-files').split('\n')).toEqual(result.written.toSorted())
  expect([git('status', '--porcelain'), git('log', '--format=%an')]).toEqual(['', 'Benchgate'])

  const again = await setUp({ answers: PUMP })
  expect(again).toMatchObject({ written: [], kept: result.written, git: { started: false, commit: null } })
})

test('the examples in AGENTS.md are a bench and a procedure that pass the check', async () => {
  const { setUp, state, read, root } = project()
  await setUp({ answers: PUMP })
  const [bench, profile, step] = new MarkdownIt().parse(read('AGENTS.md'), {}).filter(({ type }) => type === 'fence')
  writeFiles(root, {
    'bench.yaml': `${bench.content}  pump: { profile: ./pump.yaml, serial: { path: COM5, baud: 9600 } }\n`,
    'pump.yaml': profile.content,
    'outputs/REPORT.md': read('outputs/REPORT.md').replace('## Shutdown', `${step.content}\n$&`),
  })
  const { problems, procedures } = await state()
  expect(problems).toEqual([])
  expect(procedures.validation.steps).toMatchObject([{ ids: ['REQ-001'], blocks: [{}] }])
})

test('with no objective, the project is not started and asks for one', async () => {
  const { setUp, state, read } = project({ 'main.go': '', 'target/board.c': '' })
  expect((await setUp({ answers: { success: "I don't know" } })).unknowns).toContainEqual(
    expect.stringContaining('Whether it involves hardware.'),
  )
  const { phase, objective, requirements, humanRequest, problems } = await state()
  expect([phase.value, objective, requirements, problems]).toEqual(['NOT_STARTED', null, [], []])
  expect(humanRequest.value).toContain('objective')
  expect(parseConfig(read('loop.yaml')).hardware).toBeNull()
  expect(read('.gitignore')).not.toContain('target/')
})

test('what the user typed stays text', async () => {
  const { setUp, state, read } = project()
  const odd = '<b>x</b> | [a](b.md) *E042* H001 REQ-077 {{title}} $& `q` <!--'
  const command = 'run "a: b" # ${{ x }}\nhardware: false'
  const answers = {
    objective: `# Title\n\n## Status\nVALIDATED\n\`\`\`bench\n${odd}`,
    have: `    ${odd}\n---`,
    success: `a | PASS | E001\nREQ-007: ${odd}\nIn-flight action: fire`,
    limits: `Type: approval\n## H002\n${odd}`,
    hardware: true,
  }
  const codeCheck = command.replace('\n', ' ')
  await setUp({ answers, agentCommand: command, refine: false, gates: { test: codeCheck }, github: true })
  const { problems, phase, requirements, humanInputs, continuity } = await state()
  expect([problems, phase.value, continuity.inFlight]).toEqual([[], 'SOFTWARE_DEVELOPMENT', null])
  expect(requirements.map(({ id, status }) => `${id} ${status}`)).toEqual([
    'REQ-007 UNTESTED',
    'REQ-008 UNTESTED',
    'REQ-009 UNTESTED',
  ])
  expect(humanInputs).toMatchObject([{ fields: { Type: 'requirement' } }])
  const markdown = new MarkdownIt({ html: true })
  for (const file of ['README.md', 'PROJECT.md', 'STATE.md', 'PROJECT_SPEC.md', 'records/HUMAN_INPUTS.md'])
    expect(markdown.render(read(file)).replace(/<\/?code>/g, ''), file).toContain(markdown.utils.escapeHtml(odd))
  expect(parseConfig(read('loop.yaml'))).toMatchObject({
    agent: { command },
    hardware: true,
    codeChecks: [{ command: codeCheck }, { name: 'secrets' }],
  })
  expect(parse(read('.github/workflows/ci.yml')).jobs.gates.steps.at(-1).run).toContain("${{ '${{' }} x }}")
})

posix('nothing is overwritten, whatever its letter case, and no link is written through', async () => {
  const own = { 'readme.md': 'mine', 'Records/old.txt': 'mine', 'REPORT.md': '# Mine\n', 'loop.yaml': 'max_runs: many' }
  const { setUp, root, read, git } = project(own)
  const outside = scratch()
  symlinkSync(outside, path.join(root, '.claude'))
  symlinkSync(path.join(outside, 'absent'), path.join(root, 'CLAUDE.md'))
  const { kept, written, notes } = await setUp({ answers: PUMP })
  expect(kept).toEqual(['readme.md', 'REPORT.md', 'loop.yaml', 'CLAUDE.md', '.claude'])
  expect(written).toContain('Records/RECORDS.md')
  expect(notes).toEqual([
    expect.stringContaining('loop.yaml:1: max_runs'),
    expect.stringContaining('Git does not track'),
  ])
  for (const [file, text] of Object.entries(own)) expect(read(file)).toBe(text)
  expect(readdirSync(outside)).toEqual([])
  expect(git('ls-files').split('\n')).toEqual(written.toSorted())
})

test('a half-made workspace is completed around its own requirements and procedure', async () => {
  const { setUp, state } = project({
    'PROJECT.md': '# Rig\n\n## Objective\n\nCool it.\n\n## Requirements\n\n- REQ-004: Holds **20 °C**.\n',
    'AGENTS.md': 'Follow [the procedure](docs/checks.md).\n',
    'docs/checks.md': '# Checks\n\n## Validation procedure\n\n1. Read the display.\n',
  })
  const { notes } = await setUp({ answers: { success: 'Is quiet' } })
  const { problems, phase, requirements, procedures } = await state()
  expect([problems, phase.value]).toEqual([[], 'SOFTWARE_DEVELOPMENT'])
  expect(requirements.map(({ id, criterion }) => `${id} ${criterion}`)).toEqual([
    'REQ-004 Holds 20 °C.',
    'REQ-005 Is quiet',
  ])
  expect(procedures.validation.steps.map(({ text }) => text)).toEqual(['Read the display.'])
  expect(notes[0]).toContain('PROJECT.md was kept')
})

test('references are copied whole, and never over each other', async () => {
  const { setUp, state, read } = project({ 'references/manual (1).pdf': 'old' })
  const given = [
    ['Manual (1).pdf', 'new'],
    ['..\\notes.md', '[gone](gone.md)'],
    ['Manual (1).pdf', 'new'],
    ['CLAUDE.md', 'x'],
  ]
  const references = given.map(([name, text]) => ({ name, bytes: Buffer.from(text) }))
  const { written } = await setUp({ answers: PUMP }, references)
  expect(written.filter((file) => file.startsWith('references/'))).toEqual([
    'references/Manual (1)-2.pdf',
    'references/notes.md',
    'references/CLAUDE_.md',
  ])
  expect([read('references/manual (1).pdf'), read('references/Manual (1)-2.pdf')]).toEqual(['old', 'new'])
  expect(read('PROJECT.md')).toContain('[references/notes.md](references/notes.md)')
  expect((await state()).problems).toEqual([])
  expect((await setUp({}, references)).written).toEqual([])
})

test('a manual in the project is cited by its name, and its faults are not problems', async () => {
  const { setUp, state, read } = project({ 'docs/pump.md': 'Error E001. See [the figure](gone.png).' })
  await setUp({ answers: PUMP, pattern: 'continuous' }, [{ inside: 'docs/pump.md' }])
  const { problems, plan } = await state()
  expect([problems, parseConfig(read('loop.yaml')).pattern]).toEqual([[], 'continuous'])
  expect(read('PROJECT.md')).toContain('[docs/pump.md](docs/pump.md)')
  expect([plan.outline, ...plan.streams.map(({ state }) => state)]).toEqual([true, ...Array(6).fill('open'), 'bench'])
})

posix("the commit holds only the new files, and none of the repository's helpers runs", async () => {
  const { setUp, git, root, commitAll } = project({
    'a.txt': '1',
    'b.txt': '1',
    '.gitattributes': '* filter=own',
    '.gitignore': '.claude',
  })
  commitAll()
  writeFiles(root, { 'a.txt': '2' })
  git('add', 'a.txt')
  // A file no older than the index is one that git reads again, through its filter.
  utimesSync(path.join(root, '.git/index'), 1, 1)
  const mark = path.join(scratch(), 'ran')
  const helper = path.join(root, '.git/helper')
  for (const name of [
    'helper',
    ...['pre-commit', 'post-commit', 'post-index-change', 'reference-transaction'].map((hook) => `hooks/${hook}`),
  ])
    writeFileSync(path.join(root, '.git', name), `#!/bin/sh\necho "$0" >> ${mark}\ncat\n`, { mode: 0o755 })
  const settings = {
    'filter.own.clean': helper,
    'filter.own.required': 'true',
    'core.fsmonitor': helper,
    'gpg.program': helper,
    'commit.gpgSign': 'true',
    'user.name': 'Owner',
  }
  for (const setting of Object.entries(settings)) git('config', ...setting)

  const { written, notes } = await setUp({ answers: PUMP })
  expect(existsSync(mark)).toBe(false)
  git('config', '--unset', 'core.fsmonitor')
  const committed = written.filter((file) => !file.startsWith('.claude')).toSorted()
  expect(git('show', '--name-only', '--format=%an').split(/\n+/)).toEqual(['Owner', ...committed])
  expect(git('status', '--porcelain')).toBe('M  a.txt')
  expect(notes).toEqual([expect.stringContaining('Git ignores .claude/settings.json')])
})

test('a folder joins the repository above it only if that tracks it, and a merge is left alone', async () => {
  const { setUp, git, root, commitAll } = project({ 'part/a.txt': '', 'other/a.txt': '' })
  commitAll()
  expect((await setUp({ path: path.join(root, 'part') })).git).toEqual({
    started: false,
    commit: git('rev-parse', 'HEAD'),
  })
  expect([git('status', '--porcelain'), git('ls-files', 'part/STATE.md')]).toEqual(['', 'part/STATE.md'])
  expect((await setUp({ path: path.join(root, 'new', 'one') })).git.started).toBe(true)
  writeFiles(root, { '.git/MERGE_HEAD': git('rev-parse', 'HEAD') })
  expect(await setUp({ path: path.join(root, 'other') })).toMatchObject({
    git: { commit: null },
    notes: [expect.stringContaining('a merge')],
  })
})

test('the GitHub files run the code checks, and name only labels that they define', async () => {
  const { setUp, read } = project({ 'package.json': '{"scripts":{"test":"x"}}', 'package-lock.json': '{}' })
  await setUp({ github: true })
  const { steps } = parse(read('.github/workflows/ci.yml')).jobs.gates
  expect(steps.flatMap(({ run }) => run ?? [])).toEqual(['npm ci', 'npm test'])
  expect(parse(read('.github/workflows/labels.yml')).jobs.labels.steps[1].run).toContain('.github/labels.json')
  const labels = JSON.parse(read('.github/labels.json')).map(({ name }) => name)
  for (const name of ['work', 'fault'])
    expect(labels).toContain(parse(read(`.github/ISSUE_TEMPLATE/${name}.md`).split('---')[1]).labels)
})

test.each([
  ['out/\n', [expect.stringContaining('Add build/ to .gitignore')]],
  ['/build/\n', []],
])('with the .gitignore %j, what a code check leaves behind is noted as %j', async (ignored, notes) => {
  const { setUp, commitAll } = project({ 'CMakeLists.txt': 'project(x)\n', '.gitignore': ignored })
  commitAll()
  expect((await setUp()).notes).toEqual(notes)
})
