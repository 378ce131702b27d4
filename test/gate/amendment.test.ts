import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { benchStands, profileStands } from '../../src/main/gate/amendment'
import { approvedRig, benchFile, open, POWER_ON, RAIL } from '../support/rig'
import { PROFILE } from '../support/supply'

const edited = (text: string, from: string, to: string) => (expect(text).toContain(from), text.replace(from, to))
const stands = (approved: string, from: string, to: string) =>
  profileStands(parse(approved), parse(edited(approved, from, to)), new Set(['output_state']))

test.each([
  ['a comment', 'operations:', '# From the manual.\noperations:'],
  ['a description', 'protocol:', 'description: A supply\nprotocol:'],
  ["a rehearsal's value", 'sim: 3.3', 'sim: 5'],
  ['an ack where there was none', 'protocol:', 'ack: OK\nprotocol:'],
  ["an operation's first ack", 'send: "VOLT {value}"', 'send: "VOLT {value}", ack: OK'],
  ['how a reading is understood', 'unit: A', 'unit: A, reply: "I={value}", scale: 0.001'],
])('a standing approval takes in %s', (_, from, to) => expect(stands(PROFILE, from, to)).toBe(true))

test.each([
  ['another command', 'OUTP {value}', 'OUT {value}'],
  ['another query', 'MEAS:CURR?', 'MEAS:CURR:DC?'],
  ['a new operation', 'operations:', 'operations:\n  reset: { class: read, query: "*RST" }'],
  ['another class', 'class: actuate', 'class: write'],
  ["a setting's scale", 'readback: "VOLT?"', 'readback: "VOLT?", scale: 0.1'],
  ["a setting's tolerance", 'readback: "VOLT?"', 'readback: "VOLT?", tolerance: 20 V'],
  ['a readback less', ', readback: "VOLT?"', ''],
  ['swapped values', 'on: "ON", off: "OFF"', 'on: "OFF", off: "ON"'],
  ['how the safe list is read back', 'query: "OUTP?"', 'query: "OUTP?", scale: 1e-9'],
  ['a shorter safe list', '  - { measure: output_state, expect: 0 }\n', ''],
  ['another identity', 'ACME,PS30', 'ACME'],
  ['a longer timeout, which a trip would wait for', 'timeout: 2 s', 'timeout: 5 min'],
  ['more that a gated command may say', 'protocol:', 'gated: { harmless: any }\nprotocol:'],
  ['a key that the rule does not know', 'protocol:', 'on_open: REM\nprotocol:'],
])('and not %s', (_, from, to) => expect(stands(PROFILE, from, to)).toBe(false))

test('an ack that was approved stays, also where a prompt or an end line gives it', () => {
  expect(stands(`ack: OK\n${PROFILE}`, 'ack: OK', 'ack: "{value}"')).toBe(false)
  expect(stands(`until: OK\n${PROFILE}`, 'class: actuate', 'class: actuate, ack: ERR')).toBe(false)
})

test('in bench.yaml only words may change, and not the order of the devices', () => {
  const bench = benchFile('COM5', '  dmm: { external: A meter }\n')
  const { psu, dmm } = parse(bench).devices
  expect(benchStands(parse(bench), parse(edited(bench, '  psu:\n', '  psu:\n    description: Left\n')))).toBe(true)
  expect(benchStands(parse(bench), parse(edited(bench, '12 V', '11 V')))).toBe(false)
  expect(benchStands(parse(bench), { version: 1, devices: { dmm, psu } })).toBe(false)
})

test('a corrected reading is used under the same approval, after a restart too, and keeps its count of uses', async () => {
  const bench = await approvedRig({ replies: { 'MEAS:VOLT?': '3301' } }, { standing: true, uses: 3 })
  expect((await bench.run()).verdict).toBe('FAIL')
  const { id } = (await bench.state()).gate.grant
  bench.write({ 'profiles/ps30.yaml': edited(PROFILE, 'sim: 3.3', 'sim: 3.3, scale: 0.001') })
  expect((await bench.state()).gate.grant).toMatchObject({ id, status: 'live' })
  expect((await bench.run()).verdict).toBe('PASS')
  await bench.workspace.close('closed')

  const again = await open(bench.root, bench.home)
  expect((await again.state()).gate.grant).toMatchObject({ id, status: 'live', usesLeft: 1 })
  bench.write({ 'profiles/ps30.yaml': PROFILE })
  expect((await again.run()).verdict).toBe('FAIL')
  expect((await again.call('ledger.verify')).problems).toEqual([])
})

test.each([
  ['a trip', { bench: 'trips: [{ watch: psu.current, expect: at most 1 A }]\n' }],
  ['the shutdown', { shutdown: [['{ measure: psu.current, expect: at most 1 A, within: 1 s }']] }],
  ['a set point', { steps: [['{ measure: psu.current, as: i }', '{ set: psu.voltage, to: { calc: "i * 2" } }']] }],
])('a reading that %s depends on needs the operator', async (_, layout) => {
  const bench = await approvedRig(layout, { standing: true })
  bench.write({ 'profiles/ps30.yaml': edited(PROFILE, 'unit: A', 'unit: A, scale: 0.001') })
  await expect(bench.run()).rejects.toThrow('has changed since it was approved')
  expect(bench.psu.received).toEqual([])
})

test('any other change is a diff and one click, which keeps a narrowed limit and takes a changed one', async () => {
  const steps = [[...POWER_ON, RAIL]]
  const bench = await approvedRig({ steps }, { standing: true, limits: { psu: { voltage: '0 V to 6 V' } } })
  bench.write({ 'profiles/ps30.yaml': edited(PROFILE, 'OUTP {value}', 'OUTP:STAT {value}') })
  await expect(bench.run()).rejects.toThrow('has changed since it was approved')
  const { candidate, changes, renewable } = await bench.call('gate.review')
  expect([changes, renewable]).toEqual([[{ path: 'profiles/ps30.yaml', kind: 'changed' }], true])
  const renewed = await bench.call('gate.renew', { candidate, operator: 'Operator' })
  expect(renewed).toMatchObject({ status: 'live', standing: true, limits: { psu: { voltage: '0 V to 6 V' } } })

  await bench.approve({ standing: true })
  bench.write({ 'bench.yaml': edited(bench.read('bench.yaml'), '12 V', '9 V') })
  expect((await bench.call('gate.review')).renewal.limits).toEqual({ psu: { voltage: '0 V to 9 V' } })
  bench.write({ 'bench.yaml': benchFile('COM77') })
  expect((await bench.call('gate.review')).renewable).toBe(false)
})
