import { expect, test } from 'vitest'
import { parseSetup } from '../../src/main/instruments/setup'
import { parseConfig } from '../../src/main/loop/config'
import { REFERENCE_TOPICS } from '../../src/shared/model/agent'
import { benchFile, rig } from '../support/rig'
import { PROFILE } from '../support/supply'

const adviceOf = (read: () => unknown) => {
  try {
    return read()
  } catch (error) {
    return `${error.source.line}: ${error.message} ${error.next}`
  }
}
const withProfile = (text: string, bench = benchFile('COM5')) =>
  parseSetup({ bench: { file: 'bench.yaml', text: bench }, profiles: [{ reference: './profiles/ps30.yaml', text }] })

test.each([
  ['acknowledge', 'ack', () => withProfile(PROFILE.replace('class: write,', 'class: write, acknowledge: OK,'))],
  ['read_back', 'readback', () => withProfile(PROFILE.replace('readback', 'read_back'))],
  ['Timeout', 'timeout', () => withProfile(PROFILE.replace('timeout', 'Timeout'))],
  ['sned', 'send', () => withProfile(`${PROFILE}on_open: { sned: REM }\n`)],
  ['baudrate', 'baud', () => withProfile(PROFILE, benchFile('COM5').replace('baud', 'baudrate'))],
  ['serial', 'serial_number', () => withProfile(PROFILE, benchFile('COM5', '    under_test: { serial: sn }\n'))],
  ['max_run', 'max_runs', () => parseConfig('max_run: 3\n')],
])('for the key %s, the error names %s', (key, nearest, read) => {
  expect(adviceOf(read)).toMatch(
    new RegExp(`^\\d+: "${key}" is not a key that belongs here\\. The (nearest|only one) is "${nearest}"`),
  )
})

test('the reference has the keys of each topic, and each refusal has its own way on', async () => {
  const bench = await rig()
  const tool = (name, input = {}) => bench.call('agent.call', { session: 'a', tool: name, input })
  const keys = await Promise.all(
    REFERENCE_TOPICS.map(async (topic) => (await tool('reference', { topic })).data.keys.join('\n')),
  )
  expect(keys).toEqual([
    expect.stringContaining('devices.NAME.serial.baud'),
    expect.stringContaining('devices.NAME.tcp'),
    expect.stringContaining('operations.NAME.ack'),
    expect.stringMatching(/\{ measure: .*samples/),
    expect.stringMatching(/\{ run: .*gated[^]*gated\.spellings/),
    expect.stringContaining('{ run: '),
  ])
  expect((await tool('reference', { topik: 'steps' })).summary).toContain('The only one is "topic"')

  const set = async (value) => (await tool('device_operation', { device: 'psu', operation: 'voltage', value })).error
  const errors = [await set(5)]
  for (const terms of [{}, { agents: true, classes: ['read'] }, { agents: true }]) {
    await bench.approve(terms)
    errors.push(await set(13))
  }
  errors.push((await tool('run_gated', { command: ['node', '-v'] })).error)
  bench.write({ 'driver.py': 'print(2)\n' })
  expect((await tool('status')).summary).toContain('because of the change to driver.py')
  errors.push(await set(5))
  await bench.call('gate.revoke')
  errors.push(await set(5))
  for (const part of ['cause', 'retry', 'stop']) expect(new Set(errors.map((error) => error[part])).size, part).toBe(7)
  expect([new Set(errors.map(({ code }) => code)), bench.psu.writes()]).toEqual([new Set(['refused']), []])
})
