import { spawn } from 'node:child_process'
import { cp, mkdir, mkdtemp, readFile, rm, utimes, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { inRoot } from '../../scripts/programs.js'
import { readPlaywright, readVitest, readVitestUnderWine, summarise } from '../../scripts/results.js'
import { cleanEnvironment, watch } from './process'

const LOG = `import fs from 'node:fs'
const log = (...words) => fs.appendFileSync(process.env.LOG, words.join(' ') + '\\n')
const args = process.argv.slice(2)
`
/** Leaves behind what npm would, including a download of Electron that fails. */
const NPM = `${LOG}
log('npm', args[0])
if (args[0] === 'ci') {
  fs.cpSync('installed', 'node_modules', { recursive: true })
  fs.copyFileSync('package-lock.json', 'node_modules/.package-lock.json')
}
for (const file of ['main/cli.js', 'main/electron.js', 'preload/index.cjs', 'renderer/index.html']) {
  fs.mkdirSync('out/' + file.split('/')[0], { recursive: true })
  fs.writeFileSync('out/' + file, 'built')
}`

/** The real scripts, in a project where every other program only logs that it ran. */
async function clone() {
  const root = await mkdtemp(path.join(tmpdir(), 'benchgate clone '))
  onTestFinished(() => rm(root, { recursive: true }))
  async function write(name: string, text: string) {
    await mkdir(path.dirname(path.join(root, name)), { recursive: true })
    await writeFile(path.join(root, name), text)
  }
  const lock = (version: string) =>
    write('package-lock.json', JSON.stringify({ packages: { 'node_modules/a': { version } } }))
  await cp(inRoot('scripts'), path.join(root, 'scripts'), { recursive: true })
  await cp(inRoot('package.json'), path.join(root, 'package.json'))
  await lock('1.0.0')
  await write('src/a.ts', '')
  await write('npm-cli.js', NPM)
  await write('bin/benchgate.js', `${LOG}log('benchgate', ...args)`)
  await write('installed/electron/package.json', '{ "version": "1.0.0", "type": "module" }')
  await write('installed/electron/install.js', `${LOG}log('download'); throw new Error('offline')`)

  async function start(...args: string[]) {
    await write('log', '')
    const env = { ...cleanEnvironment(root), npm_execpath: path.join(root, 'npm-cli.js'), LOG: path.join(root, 'log') }
    const { exited, output } = watch(spawn(process.execPath, ['scripts/start.js', ...args], { cwd: root, env }))
    expect(await exited, output()).toBe(0)
    expect(output()).not.toContain('offline')
    return (await readFile(env.LOG, 'utf8')).trim().split('\n')
  }
  return { root, start, lock }
}

describe('npm start', () => {
  test('installs, downloads and builds only when each is due', async () => {
    const { root, start, lock } = await clone()
    expect(await start()).toEqual(['npm ci', 'download', 'benchgate --demo'])
    expect(await start()).toEqual(['benchgate --demo'])
    await utimes(path.join(root, 'src/a.ts'), new Date(), new Date())
    expect(await start()).toEqual(['npm run', 'benchgate --demo'])
    await lock('2.0.0')
    expect(await start()).toEqual(['npm ci', 'benchgate --demo'])
  })

  test("passes options on, and lets a folder take the demo's place", async () => {
    const { start } = await clone()
    expect((await start('--port', '8123')).at(-1)).toBe('benchgate --demo --port 8123')
    expect(await start('my board')).toEqual(['benchgate my board'])
  })
})

describe('npm test', () => {
  const file = (status: string, ...assertionResults) => ({
    name: inRoot('test', 'a.test.ts'),
    status,
    assertionResults,
  })
  const passed = { status: 'passed', fullName: 'adds' }
  const skipped = { status: 'skipped', fullName: 'a port [needs ptys (wsl npm test)] opens' }

  test('names a skipped suite once, with its command, and fails on it only when told to', () => {
    const results = readVitest({ testResults: [file('passed', passed, skipped, skipped)] })
    const lines = ['Skipped test/a.test.ts: needs ptys (wsl npm test)', '1 passed, 0 failed, 2 skipped']
    expect(summarise(results, false)).toEqual({ lines, ok: true })
    expect(summarise(results, true).ok).toBe(false)
  })

  test('counts a file that did not load as a failure', () => {
    const { lines, ok } = summarise(readVitest({ testResults: [file('passed', passed), file('failed')] }), false)
    expect([lines.at(-1), ok]).toEqual(['1 passed, 1 failed, 0 skipped', false])
  })

  test('counts what ran under Wine, and a skip there unless the test needs what Wine lacks', () => {
    const lacking = (what: string) => ({ status: 'skipped', fullName: `it [needs ${what} (get it)]` })
    const tests = [passed, skipped, lacking('bubblewrap'), lacking('git'), lacking('ptys as serial ports')]
    const testResults = [{ ...file('passed', ...tests), name: 'Z:/test/benchgate/test/gate/a.test.ts' }]
    expect(summarise(readVitestUnderWine({ testResults }), false).lines).toEqual([
      'Skipped test/gate/a.test.ts under Wine: needs git (get it)',
      'Skipped test/gate/a.test.ts under Wine: needs ptys as serial ports (get it)',
      '1 passed, 0 failed, 2 skipped',
    ])
  })

  test('counts a flaky scenario as a failure', () => {
    const tests = ['expected', 'flaky'].map((status) => ({ status, projectName: 'electron', annotations: [] }))
    const results = readPlaywright({ suites: [{ suites: [{ specs: [{ file: 'a.spec.ts', tests }] }] }] })
    expect(summarise(results, false).lines).toEqual([
      'Failed test/e2e/a.spec.ts in electron',
      '1 passed, 1 failed, 0 skipped',
    ])
  })
})
