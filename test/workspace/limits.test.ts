import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { once } from 'node:events'
import net from 'node:net'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { newAddress } from '../../src/main/system/claim'
import { serveSocket } from '../../src/main/system/socket'
import { commandLine } from '../support/cli'
import { approvedRig, POWER_ON, RAIL, report, rig } from '../support/rig'

const nested = Array.from({ length: 60 }, (_, depth) => `${'  '.repeat(depth)}- x`).join('\n')
const keys = Array.from({ length: 3000 }, (_, at) => `  d${at}: x\n`).join('')

test.each([
  ['records/RECORDS.md', 'larger than the limit of 8 MB', 1, () => 'x\n'.repeat(2 ** 22 + 1)],
  ['STATE.md', 'a line of more than 200,000 characters', 2, () => `# State\n${'['.repeat(200_001)}`],
  ['PROJECT.md', 'more than 40 deep', 41, () => nested],
  ['bench.yaml', 'at most 1 MB', 1, () => '#'.repeat(2 ** 20 + 1)],
  ['bench.yaml', 'nested more than 64 deep', 2, () => `version: 1\ndevices: ${'['.repeat(100_000)}`],
  ['bench.yaml', 'more than 2000 keys', 2003, () => `version: 1\ndevices:\n${keys}`],
  [
    'outputs/REPORT.md',
    /100,?000/,
    8,
    () => report([['{ sweep: psu.voltage, from: 0 V, to: 1 V, step: 1 µV, each: [{ wait: 1 ms }] }']]),
  ],
])('%s is refused past a limit: %s', async (file, cause, line, text) => {
  const { project } = await (await rig({ files: { [file]: text() } })).state()
  expect(project.problems).toContainEqual(
    expect.objectContaining({ file, line, severity: 'error', message: expect.stringMatching(cause) }),
  )
})

test('a flood of requests is refused, but never Stop', async () => {
  const { workspace } = await rig()
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 5000)
  onTestFinished(() => clock.mockRestore())
  const flood = (count, method, params) =>
    Promise.all(Array.from({ length: count }, () => workspace.invoke(method, params)))
  const byAgent = await flood(201, 'agent.call', { session: 'a', tool: 'none', input: {} })
  expect(byAgent.slice(-2).map(({ value }) => value.error.code)).toEqual(['input', 'busy'])
  const byOperator = await flood(1800, 'ledger.rows', { limit: 1 })
  expect([byOperator.at(-2).ok, byOperator.at(-1).error.message]).toEqual([
    true,
    expect.stringContaining('2000 requests'),
  ])
  expect((await workspace.invoke('bench.stop', {})).ok).toBe(true)
})

test('a request with no end is cut off', async () => {
  const address = newAddress()
  const server = net.createServer((socket) => serveSocket(socket, 'token', () => Promise.reject(), 1000))
  onTestFinished(() => void server.close())
  await once(server.listen(address), 'listening')
  const client = net.connect(address).on('error', () => {})
  client.resume().write('x'.repeat(1001))
  await new Promise((resolve) => client.once('close', resolve))
  expect(client.destroyed).toBe(true)
})

test('an editor that saves in the middle of a run, and two other writers, lose nothing', async () => {
  const bench = await approvedRig({ steps: [POWER_ON, 'Look at it.', [RAIL]], files: { 'a.csv': 'x,y\n1,2\n2,3\n' } })
  await bench.start({ attended: true })
  await bench.prompt()
  const state = path.join(bench.root, 'STATE.md')
  writeFileSync(`${state}.md`, `${readFileSync(state, 'utf8')}\n## Mine\n\nTyped during the run.\n`)
  renameSync(`${state}.md`, state)
  bench.write({ 'records/RECORDS.md': '# Records\n' })
  appendFileSync(path.join(bench.root, 'records/RECORDS.md'), '\n## E001\n\nResult: typed by hand\n')
  await bench.answer({ kind: 'done' })
  expect((await bench.ended()).evidence).toEqual(['E002'])
  await bench.workspace.close('closed')

  const cli = commandLine(bench)
  const imports = await Promise.all([1, 2].map(() => cli.run('import', 'a.csv', '--operator', 'Operator', '--json')))
  expect(imports.map(({ json }) => json.evidence).sort()).toEqual(['E003', 'E004'])
  expect(bench.read('STATE.md')).toMatch(/In-flight action:\*\* none\.[^]*\| PASS \|[^]*Typed during the run/)
  expect([bench.read('records/RECORDS.md'), (await cli.run('verify')).code]).toEqual([
    expect.stringContaining('typed by hand'),
    0,
  ])
})
