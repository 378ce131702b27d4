import { expect, test } from 'vitest'
import { z } from 'zod'
import { toFailure } from '../../src/shared/errors'
import { closedBy, parseBand, parseTypedBand } from '../../src/shared/limit'
import { parseTyped } from '../../src/shared/quantity'
import { approvedBench, device, ON, RAIL } from '../bench/workspace'
import { LAN_PROFILE, supplyOnLan } from '../support/lan'
import { report } from '../support/rig'

const CLASSES = ['read', 'write', 'actuate']
const typed = (text) => closedBy(parseBand('0 V to 12 V'), parseTypedBand(text, 'V', 'voltage'))

test.each([
  ['0 to 5,5 V', 0, 5.5],
  ['0,5-5,5 V', 0.5, 5.5],
  ['1e-3 to 5', 0.001, 5],
  ['at most 500 mV', 0, 0.5],
  ['max 5', 0, 5],
  ['at least 11 V', 11, 12],
  ['5 V +- 2 %', 4.9, 5.1],
  ['exactly 5', 5, 5],
  ['at most 13 V', null, 13],
])('the typed limit %j is %s to %s, and its text reads the same', (text, min, max) => {
  expect(typed(text)).toMatchObject({ min, max })
  expect(parseBand(typed(text).text, 'V')).toMatchObject({ min, max })
})

test.each([
  ['5', 'does not say which values'],
  ['5,5 V', 'does not say which values'],
  ['0 to 1,500 V', 'could mean 1.500 or 1500'],
])('the typed limit %j is asked about', (text, message) => expect(() => typed(text)).toThrow(message))

test.each(['41.5 C', '41,5c', '41.5 deg C', '41.5 Celsius'])('%s is a temperature where one is wanted', (text) => {
  expect(parseTyped(text, '°C')).toEqual({ value: 41.5, unit: '°C' })
  expect(() => parseTyped(text, 'V')).toThrow('is not in V')
})

test("no message is in the validator's words", async () => {
  const { approve, write, state } = await approvedBench({ devices: { psu: device(await supplyOnLan()) } })
  await expect(approve({ uses: 0 })).rejects.toThrow('The number of uses is not right: it must be more than 0.')
  write({ 'bench.yaml': 'version: 1\ndevices: [psu]\n' })
  expect((await state()).gate.failure.message).toBe(
    '"devices" is not right: it must be a group of keys, each with its value.',
  )
  expect(toFailure(z.object({ id: z.int() }).safeParse({ id: 'a' }).error).message).toMatch(
    /^"id" .* it must be a number\.$/,
  )
})

test('a narrowed limit says what it will refuse, and a rollback to 0 V gets no exception', async () => {
  const psu = await supplyOnLan()
  const zero = [['{ set: psu.voltage, to: 0 V }']]
  const files = { 'outputs/REPORT.md': report([[...ON, RAIL]], zero, zero) }
  const limits = { psu: { voltage: '4 to 6 V' } }
  const { call, run } = await approvedBench({ devices: { psu: device(psu) }, files }, { limits })
  expect((await call('gate.preview', { classes: CLASSES })).cautions).toEqual([])
  expect((await call('gate.preview', { classes: CLASSES, limits })).cautions).toEqual([
    expect.stringMatching(/^The shutdown .* 0 V is outside .* So will each validation/),
    expect.stringMatching(/^The rollback .* 0 V is outside the limit of psu.voltage, 4 to 6 V/),
  ])
  await expect(run({ procedure: 'rollback' })).rejects.toThrow('0 V is outside the limit')
  expect(psu.received).toEqual([])
})

test('a saved value outside its limit is left to the operator, with the reason and no retry', async () => {
  const psu = await supplyOnLan()
  psu.output.volts = 20
  const limits = { psu: { voltage: 'at most 6 V' } }
  const profile = LAN_PROFILE.replace('unit: V }', 'unit: V, save: true }')
  const bench = await approvedBench(
    { devices: { psu: device(psu, 'limits: { voltage: 0 V to 30 V }') }, profile },
    { limits },
  )
  const cautions = async () => (await bench.call('gate.preview', { classes: CLASSES, limits })).cautions
  expect(await cautions()).toEqual([expect.stringContaining('If a run finds psu.voltage outside 0 V to 6 V')])
  await bench.run()
  const reason = expect.stringContaining('20 V is outside the limit of psu.voltage, 0 V to 6 V')
  expect(await cautions()).toEqual([reason])
  await bench.start({ procedure: 'rollback', attended: true })
  await bench.answer({ kind: 'skip', reason: 'Not needed' })
  expect(await bench.ended()).toMatchObject({ verdict: 'INCONCLUSIVE', steps: [{ step: { prose: reason } }] })
  expect(psu.writes()).not.toContain('VOLT 20')
})

test('a silent supply is not to be switched both off and on', async () => {
  const psu = await supplyOnLan()
  psu.quirk = (line) => (line === 'OUTP?' ? null : undefined)
  const { run, bench } = await approvedBench({
    devices: { psu: device(psu) },
    profile: LAN_PROFILE.replace('2 s', '300 ms'),
  })
  await run()
  const [{ detail }] = (await bench()).devices
  expect(detail).toMatch(/^Switch psu off.*No reply/)
  expect(detail).not.toContain('switched on')
})

test('Add device asks about a bare limit, and writes a decimal comma as a dot', async () => {
  const { call, read } = await approvedBench({ devices: { psu: device(await supplyOnLan()) } })
  const add = (voltage) =>
    call('live.add', {
      name: 'aux',
      kind: 'simulator',
      connection: 'supply',
      profile: 'scpi-supply',
      limits: { voltage },
    })
  await expect(add('5')).rejects.toThrow('does not say which values of voltage')
  await add('0 to 5,5 V')
  expect(read('bench.yaml')).toContain('0 to 5.5 V')
})

test('no other file stands in for a report that cannot be read', async () => {
  const { write, approve, state } = await approvedBench({ devices: { psu: device(await supplyOnLan()) } })
  write({ 'outputs/REPORT.md': '## Validation\n\nLook.\0', 'REPORT.md': '## Validation\n\nAn old step.' })
  await expect(approve()).rejects.toThrow('outputs/REPORT.md holds zero bytes')
  expect((await state()).project.problems.filter(({ rule }) => rule === 'unreadable-file')).toHaveLength(1)
})
