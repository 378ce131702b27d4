import { spawn } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL, fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { inRoot } from '../../scripts/programs.js'
import { call } from '../../src/shared/call'
import { commandLine } from '../support/cli'
import { connectPage } from '../support/page'
import { writeRecords } from '../support/records'
import { layOut, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { ADDRESS, cleanEnvironment, watch } from './process'

/** The functions that all the work which grows with the project goes through. */
const HEAVY = [
  'parseDoc',
  'readWorkspace',
  'checkWorkspace',
  'takeCandidate',
  'hashContent',
  'watchFiles',
  'swap',
  'verifySite',
  'htmlReport',
  'digestOf',
  'readSamples',
  'structuredPatch',
]
const MAX_MESSAGE_BYTES = 2 ** 18

async function serve({ root, home }, env = {}) {
  const args = [inRoot('bin/benchgate.js'), 'serve', root]
  const host = watch(spawn(process.execPath, args, { env: { ...cleanEnvironment(home), ...env } }))
  onTestFinished(() => void host.child.kill('SIGKILL'))
  return { host, page: await connectPage(await host.printed(ADDRESS)) }
}

/** Which of the heavy functions ran, from the file that V8 writes for each thread. The main thread is number 0. */
function heavyCalls(folder: string, pid: number, onMain: boolean): string[] {
  const files = readdirSync(folder).filter((name) => name.includes(`-${pid}-`) && name.endsWith('-0.json') === onMain)
  expect(files).toHaveLength(1)
  const called = JSON.parse(readFileSync(path.join(folder, files[0]), 'utf8'))
    .result.filter(({ url }) => url.startsWith(pathToFileURL(inRoot('out')).href))
    .flatMap(({ functions }) => functions.filter(({ ranges }) => ranges[0].count > 0))
    .map(({ functionName }) => functionName.replace(/\$\d+$/, ''))
  return HEAVY.filter((name) => called.includes(name))
}

// Windows has no signal that lets the console end by itself, and V8 writes its files only then.
test.skipIf(process.platform === 'win32')(
  'the thread that serves Stop parses, hashes and exports nothing, and sends no long message',
  async () => {
    const bench = layOut()
    const coverage = scratch()
    const { host, page } = await serve(bench, { NODE_V8_COVERAGE: coverage })
    let longest = 0
    page.socket.on('message', (data: Buffer) => (longest = Math.max(longest, data.length)))
    let [run, project] = [null, null]
    page.subscribe(({ topic, value }) => (topic === 'run' ? (run = value) : topic === 'project' && (project = value)))

    const count = writeRecords(bench.root, 2 ** 20, ' See [this](gone.md).')
    await until(() => project?.records.evidence === count)
    expect(await call(page, 'workspace.records', {})).toHaveLength(count)
    const { json } = await commandLine(bench).run('check', '--json')
    expect(json.problems.filter(({ rule }) => rule === 'broken-link')).toHaveLength(count)
    expect(project.problems.length + project.omittedProblems).toBe(json.problems.length)
    expect((await commandLine(bench).run('status', '--json')).json.evidence).toHaveLength(count)

    const { candidate } = await call(page, 'gate.review', {})
    expect((await call(page, 'gate.diff', { path: 'driver.py' })).lines).toMatchObject([{ text: 'print(1)' }])
    await call(page, 'gate.approve', { candidate, operator: 'Operator', classes: ['read', 'write', 'actuate'] })
    await call(page, 'run.start', { procedure: 'validation', attended: false })
    await until(() => run?.status === 'ended')
    expect([run.verdict, bench.read('STATE.md')]).toEqual(['PASS', expect.stringContaining('| PASS |')])
    await call(page, 'panel.set', { device: 'psu', operation: 'output', value: 'on' })
    await until(() => bench.psu.state.on)

    const csv = `time (s),rail (V)\n${Array.from({ length: 40_000 }, (_, at) => `${at},3.3\n`).join('')}`
    const base64 = Buffer.from(csv).toString('base64')
    const table = await call(page, 'evidence.import', { name: 'log.csv', base64, operator: 'Operator' })
    expect((await call(page, 'series.view', { source: table.path, columns: 10 })).info.frames).toBe(40_000)
    expect(bench.read(table.path)).toBe(csv)
    expect((await call(page, 'evidence.trends', {})).trends).toHaveLength(1)
    expect((await call(page, 'ledger.verify', {})).ok).toBe(true)
    expect((await call(page, 'evidence.export', { format: 'html' })).verified).toBe(true)
    expect(await call(page, 'workspace.file', { path: 'records/RECORDS-1048576.md' })).toMatchObject({
      text: bench.read('records/RECORDS-1048576.md'),
    })
    await expect(call(page, 'workspace.file', { path: 'gone.md' })).rejects.toMatchObject({ code: 'input' })
    await call(page, 'bench.stop', {})
    expect(bench.psu.state.on).toBe(false)

    host.child.kill()
    await host.exited
    expect(heavyCalls(coverage, host.child.pid, true)).toEqual([])
    expect(heavyCalls(coverage, host.child.pid, false)).toEqual(HEAVY)
    expect(longest).toBeLessThan(MAX_MESSAGE_BYTES)
  },
)

test('a worker that runs out of memory does not take Stop with it, and is replaced', async () => {
  const bench = layOut()
  const { page } = await serve(bench, { NODE_OPTIONS: '--max-old-space-size=90' })
  const { candidate } = await call(page, 'gate.review', {})
  await call(page, 'gate.approve', { candidate, operator: 'Operator', classes: ['read', 'write', 'actuate'] })
  await call(page, 'panel.set', { device: 'psu', operation: 'output', value: 'on' })
  await until(() => bench.psu.state.on)
  const gate = async () => (await call(page, 'workspace.state', {})).gate

  bench.write({ 'records/RECORDS.md': '- a\n'.repeat(2 ** 20) })
  expect((await gate()).failure.message).toMatch(/worker thread failed.*memory/)
  await call(page, 'bench.stop', {})
  expect(bench.psu.state.on).toBe(false)

  bench.write({ 'records/RECORDS.md': '' })
  await until(async () => (await gate()).candidate === candidate)
  let told = false
  page.subscribe(({ topic, value }) => (told ||= topic === 'project' && value.records.evidence === 1))
  await until(() => (bench.write({ 'records/RECORDS.md': '## E001\n' }), told))
})

test('the worker loads every module that has jobs', () => {
  const source = inRoot('src/main')
  const entry = pathToFileURL(path.join(source, 'hosts/worker.ts'))
  const loaded = [...readFileSync(entry, 'utf8').matchAll(/^import '(.+)'$/gm)].map(([, name]) =>
    fileURLToPath(new URL(`${name}.ts`, entry)),
  )
  const withJobs = (readdirSync(source, { recursive: true }) as string[])
    .map((file) => path.join(source, file))
    .filter((file) => file.endsWith('.ts') && readFileSync(file, 'utf8').includes('= inWorker('))
  expect(loaded.sort()).toEqual(withJobs.sort())
})
