// `benchgate status` as a whole command: against an empty Node process, and beside many files or much data.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { writeRecords } from '../test/support/records'
import { interleaved, show } from './support/figures'

const ROUNDS = 21
const VENV_FILES = 20_000
const DATA_FILES = 8
const DATA_BYTES = 2 ** 31
/** The hash of a newer file is not kept. */
const SETTLING_MS = 3000
const ROOT = path.join(import.meta.dirname, '..')

const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-'))
// Node reads a certificate bundle at its start if the environment names one, so both sides go without the user's.
const env = { PATH: process.env.PATH, BENCHGATE_HOME: path.join(folder, 'station') }

function timed(...argv: string[]): () => Promise<number> {
  const [program = '', ...args] = argv
  return async () => {
    const startedMs = performance.now()
    const printed = execFileSync(program, args, { env, encoding: 'utf8', maxBuffer: 2 ** 28 })
    const tookMs = performance.now() - startedMs
    if (printed.includes('Candidate: none')) throw new Error(printed)
    return tookMs
  }
}

function project(name: string, inGit: boolean, fill?: (root: string) => void): () => Promise<number> {
  const root = path.join(folder, name)
  mkdirSync(root)
  const table = '| ID | Criterion | Status | Evidence |\n| --- | --- | --- | --- |\n| REQ-001 | Rail | PASS | E001 |'
  writeFileSync(path.join(root, 'STATE.md'), `## Status\n\nSOFTWARE_DEVELOPMENT\n\n## Requirements\n\n${table}\n`)
  writeRecords(root, 1)
  if (inGit) execFileSync('git', ['init', '--quiet', root], { env })
  fill?.(root)
  return timed(process.execPath, path.join(ROOT, 'bin/benchgate.js'), 'status', root)
}

function addVenv(root: string): void {
  for (let at = 0; at < VENV_FILES; at++) {
    const place = path.join(root, `.venv/lib/python3.12/site-packages/package${at % 200}/part${at % 7}`)
    mkdirSync(place, { recursive: true })
    writeFileSync(path.join(place, `module${at}.py`), `value = ${at}\n`.repeat(100))
  }
}

/** The files are sparse. They take as long to hash as real ones, and no room. */
function addData(root: string): void {
  for (let at = 0; at < DATA_FILES; at++) {
    writeFileSync(path.join(root, `capture${at}.bin`), `${at}\0`)
    truncateSync(path.join(root, `capture${at}.bin`), DATA_BYTES / DATA_FILES)
  }
}

const contenders = {
  node: timed(process.execPath, '--eval', '0'),
  plain: project('plain', false),
  plainVenv: project('plain-venv', false, addVenv),
  empty: project('empty', true),
  demo: project('demo', true, (root) => cpSync(path.join(ROOT, 'resources/demo'), root, { recursive: true })),
  ignored: project('ignored', true, (root) => {
    addVenv(root)
    writeFileSync(path.join(root, '.gitignore'), '.venv\n')
  }),
  covered: project('covered', true, addVenv),
  data: project('data', true, addData),
}
await sleep(SETTLING_MS)
const first = await interleaved(1, contenders)
const took = await interleaved(ROUNDS, contenders)

show('An empty Node process', took.node, 'ms')
show('status, with one record', took.plain, 'ms')
show('Against Node', took.plain / took.node, '×', { atMost: 3 })
show('The same in a git repository', took.empty / took.node, '×')
show('The demo, with its bench and procedures', took.demo / took.node, '×')
show('A .venv and no git, against one record', took.plainVenv / took.plain, '×', { atMost: 1.5 })
show('A .venv that git ignores', took.ignored / took.empty, '×', { atMost: 1.5 })
show('A .venv that git does not ignore', took.covered / took.empty, '×', { atMost: 1.5 })
show('  The first time', first.covered / took.empty, '×')
show('2 GB of data', took.data / took.empty, '×', { atMost: 1.5 })
show('  The first time', first.data / took.empty, '×')
rmSync(folder, { recursive: true })
