// Every byte has a right.
import { expect, test } from 'vitest'
import { supplyOnLan } from '../support/lan'
import { open, report } from '../support/rig'
import { approvedBench, device, layOutBench, ON, RAIL } from './workspace'

const FINISH = 'limits: { voltage: 0 V to 12 V }, finish: [{ set: voltage, to: 12 V }, { set: output, to: on }]'
const SET = [['{ set: psu.voltage, to: 3 V }']]

test.each([
  ['a class', { classes: ['read', 'write'] }, /actuate/],
  ['a narrowed limit', { limits: { psu: { voltage: '0 V to 5 V' } } }, /12 V is outside/],
])('a finish list outside %s of the approval sends nothing', async (_, terms, cause) => {
  const psu = await supplyOnLan()
  const { run, call } = await approvedBench({ devices: { psu: device(psu, FINISH) }, steps: SET }, terms)
  await expect(run()).rejects.toMatchObject({ code: 'refused', message: expect.stringMatching(cause) })
  expect(psu.received).toEqual([])

  await call('panel.set', { device: 'psu', operation: 'voltage', value: '3' })
  await call('panel.release')
  expect(psu.writes()).toEqual(['VOLT 3', 'OUTP OFF'])
})

test('Review asks for the classes of a finish list, and with them it runs', async () => {
  const psu = await supplyOnLan()
  const { run, call } = await approvedBench({ devices: { psu: device(psu, FINISH) }, steps: SET })
  expect((await call('gate.review')).needs.classes).toEqual(expect.arrayContaining(['write', 'actuate']))
  expect(await run()).toMatchObject({ bench: 'LIVE' })
  expect(psu.writes()).toEqual(['VOLT 3', 'VOLT 12', 'OUTP ON'])
})

test('a test of a shutdown, under Validation, is no part of the shutdown', async () => {
  const psu = await supplyOnLan()
  const trial = report([ON]).replace('# Report\n\n## Validation', '### Over-voltage shutdown')
  const files = { 'outputs/REPORT.md': `${report([[RAIL]])}\n${trial}` }
  const { run, call, state } = await approvedBench({ devices: { psu: device(psu) }, files })
  const { procedures } = (await state()).project
  expect([procedures.validation.steps.length, procedures.shutdown]).toEqual([2, null])
  await call('gate.revoke')
  await run({ procedure: 'shutdown' }).catch(({ code }) => expect(code).not.toBe('internal'))
  expect(psu.writes()).toEqual([])
})

const SHUTDOWN = [['{ set: psu.output, to: off }', '{ measure: psu.rail }'], ON]

async function revoked() {
  const psu = await supplyOnLan()
  const owner = await approvedBench({ devices: { psu: device(psu) }, shutdown: SHUTDOWN })
  await owner.call('gate.revoke')
  return { psu, ...owner }
}

test('with no live approval and nobody there, a shutdown sends only reads and the values of the safe list', async () => {
  const { psu, run } = await revoked()
  const ended = await run({ procedure: 'shutdown' })
  expect([ended.verdict === 'PASS', ended.bench]).toEqual([false, 'SAFE'])
  expect([...new Set(psu.writes())]).toEqual(['OUTP OFF'])
  expect(psu.received).toContain('MEAS:VOLT?')
})

test.each([true, false])('the rest of that shutdown takes one confirmation: %s', async (yes) => {
  const { psu, start, prompt, answer, ended } = await revoked()
  await start({ procedure: 'shutdown', attended: true })
  expect(JSON.stringify(await prompt())).toContain('psu.voltage')
  await answer({ kind: 'yes-no', yes })
  expect(await ended()).toMatchObject({ bench: 'SAFE' })
  expect(psu.writes().filter((line) => line !== 'OUTP OFF')).toEqual(yes ? ['VOLT 5', 'OUTP ON'] : [])
})

test('a validation on a bench that is UNCONFIRMED needs a confirmation, which is recorded', async () => {
  const psu = await supplyOnLan()
  psu.quirk = (line) => (line === 'OUTP OFF' ? null : undefined)
  const { run, ledger } = await approvedBench({ devices: { psu: device(psu) } })
  expect(await run()).toMatchObject({ bench: 'UNCONFIRMED' })
  psu.received.length = 0
  for (const options of [{}, { attended: true }])
    await expect(run(options)).rejects.toMatchObject({ code: 'refused', message: 'The bench is not known to be safe.' })
  expect(psu.received).toEqual([])

  psu.quirk = () => undefined
  const confirmed = await run({ attended: true, confirmUnsafe: true, operator: 'Operator' })
  expect(confirmed).toMatchObject({ verdict: 'PASS', bench: 'SAFE', startedDespite: expect.anything() })
  expect((await ledger()).filter(({ type }) => type === 'confirmation')).toHaveLength(1)
})

test('a sound bench meets no question', async () => {
  const psu = await supplyOnLan()
  const { root, home } = layOutBench({ devices: { psu: device(psu) }, shutdown: [['{ set: psu.output, to: off }']] })
  const { approve, run } = await open(root, home)
  await approve()
  for (let count = 0; count < 2; count++)
    expect(await run({ attended: true })).toMatchObject({ verdict: 'PASS', bench: 'SAFE' })
})
