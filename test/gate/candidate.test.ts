import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { Station } from '../../src/main/station/station'
import { needs } from '../support/needs'
import { open, report } from '../support/rig'
import { scratch, writeFiles } from '../support/scratch'

const git = (root, ...args) =>
  execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', ...args], {
    cwd: root,
    env: { PATH: process.env.PATH },
    stdio: 'pipe',
  })
const steps = (text) => report([text, 'Run `python flash.py outputs/fw.hex --out outputs/log.txt`.'])

async function changes(files, edit, prepare = (root) => root) {
  const root = prepare(scratch({ 'main.py': 'a\n', 'outputs/REPORT.md': steps('Look.'), ...files }))
  const { state } = await open(root, scratch())
  const before = (await state()).gate.candidate
  writeFiles(root, edit)
  expect(before).toMatch(/^[0-9a-f]{64}$/)
  return (await state()).gate.candidate !== before
}

test.each([
  ['code', { 'main.py': 'b\n' }, true],
  ['a new file', { 'lib/new.c': '' }, true],
  ["a step's words", { 'outputs/REPORT.md': steps('Look twice.') }, true],
  ['a file that a command reads', { 'outputs/fw.hex': ':00' }, true],
  ['a file that a command writes', { 'outputs/log.txt': 'x' }, false],
  ['line ends', { 'main.py': 'a\r\n' }, false],
  ['a README', { 'README.md': '# Hello' }, false],
  ['the report outside its steps', { 'outputs/REPORT.md': `${steps('Look.')}## Notes\n\nFine.\n` }, false],
  ['records, outputs and loop.yaml', { 'records/a.json': '1', 'outputs/b.csv': '1', 'loop.yaml': 'a: 1' }, false],
  ['caches', { '__pycache__/main.pyc': '1', 'node_modules/a/b.js': '1' }, false],
])('%s changes the candidate: %j, %s', async (_, edit, expected) => expect(await changes({}, edit)).toBe(expected))

test('the bytes of a binary file are not normalised', async () => {
  expect(await changes({ 'fw.bin': '\0\n' }, { 'fw.bin': '\0\r\n' })).toBe(true)
})

test('bench.yaml adjusts what is covered, but is always covered itself', async () => {
  const text = 'version: 1\ncandidate: { include: [prompts/*.md], exclude: [data, "*.yaml"] }\n'
  expect(await changes({ 'bench.yaml': text }, { 'prompts/a.md': 'x' })).toBe(true)
  expect(await changes({ 'bench.yaml': text }, { 'data/a.csv': 'x' })).toBe(false)
  expect(await changes({ 'bench.yaml': text }, { 'bench.yaml': `${text}# x\n` })).toBe(true)
})

describe(...needs('with git', 'git'), () => {
  const init = (root) => (git(root, 'init'), root)

  test('ignored files are left out, and untracked ones are not', async () => {
    expect(await changes({ '.gitignore': 'build/\n' }, { 'build/a.o': '1' }, init)).toBe(false)
    expect(await changes({}, { 'new.py': '1' }, init)).toBe(true)
  })

  test('a nested repository is covered', async () => {
    const nest = (root) => (init(path.join(root, 'vendor')), init(root))
    expect(await changes({ 'vendor/a.py': '1' }, { 'vendor/a.py': '2' }, nest)).toBe(true)
  })

  test('a workspace that an outer repository ignores is covered all the same', async () => {
    const inner = (root) => path.join(init(root), 'tmp', 'work')
    expect(await changes({ '.gitignore': 'tmp/\n', 'tmp/work/a.py': '1' }, { 'a.py': '2' }, inner)).toBe(true)
  })

  test(...needs("opening a folder runs none of git's configured helpers", 'posix'), async () => {
    const root = init(
      scratch({ 'helper.sh': '#!/bin/sh\ntouch "$(dirname "$0")/ran"\n', '.gitattributes': '* filter=x\n' }),
    )
    const helper = path.join(root, 'helper.sh')
    chmodSync(helper, 0o755)
    git(root, 'add', '.')
    for (const key of ['core.fsmonitor', 'filter.x.clean', 'core.pager']) git(root, 'config', key, helper)
    await (await open(root, scratch())).state()
    expect(existsSync(path.join(root, 'ran'))).toBe(false)
  })

  test("a worktree shares its parent's ledger, and a folder that only says it is one does not", async () => {
    const root = init(scratch({ 'a.py': '1' }))
    git(root, 'add', '.')
    git(root, 'commit', '-m', 'a')
    const tree = path.join(scratch(), 'tree')
    git(root, 'worktree', 'add', tree)
    const pretender = scratch({ '.git': `gitdir: ${path.join(root, '.git', 'worktrees', 'tree')}\n` })
    const station = await Station.open(scratch())
    expect((await station.site(tree)).store).toBe((await station.site(root)).store)
    expect((await station.site(pretender)).identity).toBe(pretender)
  })
})
