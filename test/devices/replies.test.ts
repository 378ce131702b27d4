import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { LineFramer } from '../../src/main/instruments/protocols/line-framer'
import { needs } from '../support/needs'
import { approvedRig, POWER_ON, readingsOf } from '../support/rig'
import { PROFILE } from '../support/supply'

const silent = () => {}
/** Says the start of the voltage at once, and the rest only when the next query has come. */
function overdue(start, rest) {
  let owed = ''
  return {
    'MEAS:VOLT?': (_, say) => void (say(start), (owed = `${rest}\n`)),
    '*IDN?': (_, say) => (say(owed), (owed = ''), 'ACME,PS30,0012345,1.0'),
  }
}

describe(...needs('a reply from a serial instrument', 'pty'), () => {
  test.each([
    ['silence', silent, 'at most 10 V'],
    ['a bare newline', '', 'at most 10 V'],
    ['an overload', '9.9e37', 'at least 3 V'],
    ["Fluke's overload", '+9.99999999E+37', 'at least 3 V'],
    ["SCPI's not-a-number", '9.91E37', 'at least 3 V'],
    ['a negative overload', '-9.9e37', 'at most 3 V'],
    ['NaN', 'NaN', '0 V to 10 V'],
    ['infinity', 'inf', 'at least 1 V'],
    ['a number too large to hold', '1e999', 'at least 1 V'],
    ['another unit', '3.3 A', '3 V to 4 V'],
    ['a decimal comma', '3,3', '3 V to 4 V'],
    ['a number with a tail', '3.3;0.2', '3 V to 4 V'],
  ])('%s never passes, and the supply goes off', async (_, reply, limit) => {
    const steps = [[...POWER_ON, `{ measure: psu.rail, expect: ${limit} }`]]
    const { run, psu, read } = await approvedRig({ steps, replies: { 'MEAS:VOLT?': reply } })
    const ended = await run()
    expect(ended).toMatchObject({ verdict: 'INCONCLUSIVE', bench: 'SAFE' })
    expect(readingsOf(ended)).toMatchObject([{ value: null, verdict: 'INCONCLUSIVE' }])
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
    const saved = JSON.parse(read(`outputs/runs/${ended.id}/run.json`))
    expect(readingsOf(saved)[0].raw).toBe(typeof reply === 'string' ? reply : null)
  })

  test("may carry its own unit, and is given in the profile's", async () => {
    const { run } = await approvedRig({
      steps: [['{ measure: psu.rail, expect: 3.3 V ± 2 %, warn: 3.3 V ± 1 % }']],
      replies: { 'MEAS:VOLT?': '3366 mV\r' },
    })
    expect(readingsOf(await run())).toMatchObject([{ value: 3.366, unit: 'V', verdict: 'PASS', marginal: true }])
  })

  const thenCurrent = [['{ measure: psu.rail, on_fail: continue }', '{ measure: psu.current, expect: at most 10 A }']]

  test('that is late does not answer the next query', async () => {
    const { run, psu } = await approvedRig({ steps: thenCurrent, replies: overdue('', '5.0') })
    expect(readingsOf(await run()).map(({ value }) => value)).toEqual([null, 0.2])
    expect(psu.received).toEqual(['*IDN?', 'MEAS:VOLT?', '*IDN?', 'MEAS:CURR?', '*IDN?'])
  })

  test('that is very late, from a device with no identity query, is not believed', async () => {
    const files = { 'profiles/ps30.yaml': PROFILE.replace(/^identity.*\n/m, '') }
    const replies = { 'MEAS:VOLT?': silent, 'MEAS:CURR?': '5.0\n0.2' }
    const { run } = await approvedRig({ steps: thenCurrent, replies, files })
    expect(readingsOf(await run()).map(({ value }) => value)).toEqual([null, null])
  })

  test('that arrives in two halves, the second late, is no reading', async () => {
    const { run } = await approvedRig({ steps: thenCurrent, replies: overdue('1', '2.5') })
    expect(readingsOf(await run()).map(({ value }) => value)).toEqual([null, 0.2])
  })

  test('that follows a line of chatter does not shift the later ones', async () => {
    const { run } = await approvedRig({ steps: thenCurrent, replies: overdue('OK\n', '5.0') })
    expect(readingsOf(await run()).map(({ value }) => value)).toEqual([null, 0.2])
  })

  test('is never boot text, and the open is logged as a possible reset', async () => {
    const replies = { '*IDN?': 'boot 9.9\n42\nACME,PS30,0012345,1.0' }
    const { run, ledger } = await approvedRig({ steps: [['{ measure: psu.current }']], replies })
    expect(readingsOf(await run())).toMatchObject([{ value: 0.2 }])
    expect(await ledger()).toContainEqual(expect.objectContaining({ type: 'session', mayReset: true }))
  })

  test('is polled for while `within` lasts', async () => {
    const rising = ['0.5', '2.0', '3.3']
    const steps = [['{ measure: psu.rail, expect: at least 3 V, within: 5 s }']]
    const { run, psu } = await approvedRig({ steps, replies: { 'MEAS:VOLT?': () => rising.shift() } })
    expect(readingsOf(await run())).toMatchObject([{ value: 3.3, verdict: 'PASS' }])
    expect(psu.received.filter((line) => line === 'MEAS:VOLT?')).toHaveLength(3)
  })

  test('that shows a setting did not take keeps the output off', async () => {
    const { run, psu } = await approvedRig({ replies: { 'VOLT?': '30.00' } })
    expect((await run()).ending.detail).toContain('reads back "30.00"')
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP OFF'])
  })

  const scpi = { 'profiles/ps30.yaml': PROFILE.replace('protocol: lines', 'protocol: scpi') }

  test("in SCPI's error queue fails the command that caused it, and no other", async () => {
    const queue = ['-113,"Undefined header"']
    const replies = {
      'SYST:ERR?': () => queue.shift() ?? '+0,"No error"',
      'OUTP ON': () => void queue.push('-221,"Settings conflict"'),
    }
    const { run, psu } = await approvedRig({ files: scpi, replies })
    expect((await run()).ending.detail).toMatch(/refused OUTP ON: .*-221/)
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
  })

  test('is not needed from an error queue that the instrument lacks', async () => {
    const { run, psu } = await approvedRig({ files: scpi })
    expect((await run()).verdict).toBe('PASS')
    // Twice before the first command, and again after each.
    expect(psu.received.filter((line) => line === 'SYST:ERR?')).toHaveLength(4)
  })
})

test('lines are the same for every chunking', () => {
  const bytes = Buffer.from('3.3 µV\r\n\r\nOK\r\nrest')
  const cuts = fc.uniqueArray(fc.nat(bytes.length)).map((at) => [0, ...at.sort((a, b) => a - b), bytes.length])
  const property = fc.property(cuts, (at) => {
    const framer = new LineFramer('\r\n')
    expect(at.slice(1).flatMap((end, index) => framer.push(bytes.subarray(at[index], end)))).toEqual([
      '3.3 µV',
      '',
      'OK',
    ])
  })
  fc.assert(property, { seed: 1 })
})

test('a line past the limit is dropped whole', () => {
  const framer = new LineFramer('\n')
  for (let count = 0; count < 100; count++) expect(framer.push(Buffer.alloc(50_000, '1'))).toEqual([])
  expect(framer.push(Buffer.from('1\n5\n'))).toEqual(['5'])
})
