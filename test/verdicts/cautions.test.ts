// A PASS can be true of the test, and still not be what the operator takes it for.
import { describe, expect, test } from 'vitest'
import { disagrees, wholeWording } from '../../src/shared/model/wording'
import { gatedStep } from '../gated/support'
import { STATE } from '../support/rig'
import { tested } from './project'

/** It switches the supply on, sends `query`, and reports what `value` makes of the reply. */
const driver = ({ query = 'MEAS:VOLT?', value = 'Number(reply)', name = 'rail', limit = '5 V ± 2 %' } = {}) => ({
  'driver.mjs': `import fs from 'node:fs'
import net from 'node:net'
const socket = net.connect(Number(process.env.BENCHGATE_URL_PSU.split(':')[2]), '127.0.0.1')
socket.write('VOLT 5\\nOUTP ON\\n${query}\\n')
socket.once('data', (reply) => {
  const result = { name: '${name}', value: ${value}, unit: 'V', expect: '${limit}' }
  fs.appendFileSync(process.env.BENCHGATE_RESULTS, JSON.stringify(result) + '\\n')
  socket.end()
})
`,
})

describe('after a rail of 3 V has failed under a standing approval, sign-off', () => {
  test.each([
    ['says nothing if the board was repaired', {}, 5, []],
    ['says nothing if the limit is another, which that rail would fail too', { limit: '5 V ± 3 %' }, 5, []],
    [
      'warns if the limit was widened',
      { limit: '5 V ± 50 %' },
      3,
      ['rail failed at 3 V, against 5 V ± 2 %, in E001. Its limit is now 5 V ± 50 %, which that reading would pass.'],
    ],
    [
      'warns if the reading is gone',
      { name: 'level', limit: 'at least 1 V' },
      3,
      ['rail failed at 3 V, against 5 V ± 2 %, in E001. The runs that pass do not judge it.'],
    ],
    [
      'warns if the command no longer reads the device',
      { query: '*IDN?', value: '5' },
      3,
      ['E002: The command of step 1 reported a pass, but read nothing from a device.'],
    ],
  ])('%s', async (_, change, volts, cautions) => {
    const made = await tested({ steps: [[gatedStep()]], files: driver() }, { gated: true, standing: true })
    made.board.volts = 3
    expect((await made.run()).verdict).toBe('FAIL')
    made.write({ ...driver(change), 'helper.py': '' })
    made.board.volts = volts
    expect((await made.run()).verdict).toBe('PASS')
    expect((await made.preview()).cautions).toEqual(cautions)
    await made.signOff()
    expect(made.read('outputs/REPORT.md').match(/^Caution: /gm) ?? []).toHaveLength(cautions.length)
  })
})

test('a requirement that was changed in PROJECT.md is shown, signed and exported in its new words', async () => {
  const made = await tested({
    files: {
      'PROJECT.md': '## Requirements\n\n- REQ-001: The rail is 5 V within 2 %\n',
      'STATE.md': STATE.replace('Rail in band', 'Rail 5 V ± 2 %'),
    },
  })
  const warnings = async () => (await made.project()).problems.filter(({ rule }) => rule === 'other-criterion')
  await made.run()
  expect([await warnings(), (await made.preview()).cautions]).toEqual([[], []])
  await made.signOff()
  made.edit('PROJECT.md', '5 V within 2 %', '5.1 V within 1 %')
  expect(await warnings()).toMatchObject([{ file: 'STATE.md', severity: 'warning' }])
  await made.approve()
  await made.run()
  expect(await made.preview()).toMatchObject({
    rows: [{ criterion: 'The rail is 5.1 V within 1 %' }],
    cautions: ['The words of REQ-001 have changed since E001, and its steps have not. See that they still test it.'],
  })
  for (const format of ['html', 'junit']) expect(await made.exported(format)).toContain('The rail is 5.1 V within 1 %')
})

test.each([
  ['Rail in band', 'The rail is 3.3 V ± 2 %', false, 'Rail in band — in full: The rail is 3.3 V ± 2 %'],
  ['3,30 V over I2C (TEST-004)', 'At 12 V in, 3.3 V', false, '3,30 V over I2C (TEST-004) — in full: At 12 V in, 3.3 V'],
  ['20 mW', 'It gives 20 mW at 60 mA', false, 'It gives 20 mW at 60 mA'],
  ['20 mW at 60 mA', '', false, '20 mW at 60 mA'],
  ['20 mW at 60 mA', '25 mW at 60 mA', true, '25 mW at 60 mA'],
])('%j beside the definition %j', (criterion, definition, differs, whole) => {
  expect([disagrees({ criterion, definition }), wholeWording({ criterion, definition })]).toEqual([differs, whole])
})

test.each([
  ['Idle ≤ 500 mA', 'The idle current is at most 0.5 A', false],
  ['1000 samples at 10kHz', 'It logs 1,000 samples at 10 kHz', false],
  ['3V3 within 2 % (datasheet p. 14)', 'The rail is 3.3 V within 2 % at 12 V in', false],
  ['Input 9-12 V', 'The input is 9 V to 12 V', false],
  ['Idle at most 20 mA', 'Idle at most 20 uA', true],
  ['Works at 10 °C', 'Works at -10 °C', true],
  ['5 V within 5 %', '5 V within 2 %', true],
  ['Survives 100 cycles', 'Survives 1000 cycles', true],
])('whether %j has other figures than %j', (criterion, definition, differs) => {
  expect(disagrees({ criterion, definition })).toBe(differs)
})

test('sign-off warns of a test that failed, and whose own file was then changed under a standing approval', async () => {
  const suite = (bound: number) => ({
    'driver.mjs': `import fs from 'node:fs'
const result = { test: 'driver.mjs::test_rail', outcome: 3.6 < ${bound} ? 'passed' : 'failed' }
fs.appendFileSync(process.env.BENCHGATE_RESULTS, JSON.stringify(result) + '\\n')
`,
  })
  const made = await tested({ steps: [[gatedStep()]], files: suite(3.4) }, { gated: true, standing: true })
  expect((await made.run()).verdict).toBe('FAIL')
  made.write(suite(3.7))
  expect((await made.run()).verdict).toBe('PASS')
  expect((await made.preview()).cautions).toContain(
    'driver.mjs::test_rail failed in E001. Its own file has changed since the approval.',
  )
})
