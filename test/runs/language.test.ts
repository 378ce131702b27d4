import { describe, expect, test } from 'vitest'
import { parseSetup } from '../../src/main/instruments/setup'
import { planSteps } from '../../src/main/procedure/plan'
import { approvedBench, benchOf, device, ON } from '../bench/workspace'
import { LAN_PROFILE, supplyOnLan } from '../support/lan'
import { readingsOf, until } from '../support/rig'

const PROFILE = LAN_PROFILE.replace('"VOLT?", unit: V', '"VOLT?", unit: V, decimals: 2')

async function bench(steps, more = {}) {
  const psu = await supplyOnLan()
  const devices = { psu: device(psu, 'limits: { voltage: 0 V to 12 V }') }
  return { psu, ...(await approvedBench({ devices, steps, profile: PROFILE, ...more })) }
}
const valuesOf = (run, wanted) => readingsOf(run).flatMap(({ name, value }) => (name === wanted ? [value] : []))
const rowsOf = (csv) => csv.trim().split('\n')
/** Gives these replies to the rail's query, in turn. */
const reply = (psu, ...replies) => (psu.quirk = (line) => (line === 'MEAS:VOLT?' ? replies.shift() : undefined))

describe('a series', () => {
  test('is judged whole, for each pass of an outer loop, and point by point in a formula', async () => {
    const inner = '{ sweep: psu.voltage, as: v, values: [3 V, 5 V, 4 V], each: [{ measure: psu.rail, as: rail }] }'
    const { psu, run } = await bench([
      [
        `{ repeat: 2, each: [${inner}, { calc: "max(rail) - min(rail)", unit: V, as: span }] }`,
        ...['count', 'first', 'last', 'mean', 'stdev', 'rms'].map(
          (name) => `{ calc: "${name}(rail)", as: of_${name} }`,
        ),
        '{ calc: "max(abs(rail - v))", unit: V, as: error }',
        '{ calc: "rail", unit: V, as: latest }',
        '{ calc: "max(rail) - min(rail)", unit: V, as: whole, expect: at most 1 V }',
      ],
    ])
    reply(psu, '3', '5', '4', '1', '2', '3')
    const ended = await run()
    expect(valuesOf(ended, 'span')).toEqual([2, 2])
    expect(readingsOf(ended).flatMap(({ point, value }) => (point ? [] : value))).toEqual([
      6, 3, 3, 3, 1.41421356237, 3.26598632371, 3, 3, 4,
    ])
    expect(ended.verdict).toBe('FAIL')
  })

  test('has no statistic with a point missing, and forgets an earlier attempt', async () => {
    const loop = '{ repeat: 2, on_fail: continue, each: [{ measure: psu.rail, as: rail }] }'
    const { psu, start, answer, ended } = await bench([
      [loop, '{ calc: "max(rail)", unit: V, as: top, expect: at most 5 V, on_fail: continue }'],
    ])
    reply(psu, '', '9', '1', '2')
    await start({ attended: true })
    await answer({ kind: 'retry', again: true })
    const { attempts } = (await ended()).steps[0]
    expect(attempts.map(({ measurements }) => measurements.at(-1))).toMatchObject([
      { value: null, verdict: 'INCONCLUSIVE' },
      { value: 2, verdict: 'PASS' },
    ])
  })

  test('of a capture in a loop is every sample, in one file and one table', async () => {
    const capture = '{ capture: psu.rail, every: 1 ms, frames: 3, as: rail, expect: at most 8 V }'
    const { psu, run, read } = await bench([
      [`{ repeat: 2, each: [${capture}] }`, '{ calc: "mean(rail) + first(rail) * count(rail)", as: sum }'],
    ])
    reply(psu, '2', '1', '3', '4', '6', '5')
    const ended = await run()
    const { captures, artifacts } = ended.steps[0].attempts[0]
    expect([ended.verdict, valuesOf(ended, 'sum')]).toEqual(['PASS', [15.5]])
    expect(captures).toMatchObject([{ frames: 6, gaps: 0, passes: 2 }])
    expect(artifacts).toHaveLength(4)
    expect(rowsOf(read(artifacts.at(-1)))).toEqual(['cycle,rail (V),verdict', '1,3,PASS', '2,6,PASS'])
  })
})

test('samples are judged by their mean, and one that is missing leaves none', async () => {
  const measure = '{ measure: psu.rail, samples: 3, as: rail, expect: 5 V ± 1 %, requirement: REQ-001 }'
  const { psu, run } = await bench([[measure, '{ calc: "stdev(rail)", unit: V }', measure]])
  reply(psu, '4.8', '5', '5.2', '5', '9.9E37')
  expect(readingsOf(await run())).toMatchObject([
    { value: 5, verdict: 'PASS', requirement: 'REQ-001', spread: { count: 3, min: 4.8, max: 5.2, stdev: 0.2 } },
    { value: 0.2, judged: false },
    { value: null, verdict: 'INCONCLUSIVE', reason: expect.stringContaining('Sample 2 of 3') },
  ])
})

describe('a computed set point', () => {
  test('is rounded to what the device takes, and refused at the cycle that leaves the limit', async () => {
    const each = '[{ measure: psu.rail, as: rail }, { set: psu.voltage, to: { calc: "rail * 4 / 3" } }]'
    const { psu, run } = await bench([[...ON, `{ repeat: 9, each: ${each} }`]])
    const { ending } = await run()
    expect(psu.writes()).toEqual(['VOLT 5.00', 'OUTP ON', 'VOLT 6.67', 'VOLT 8.89', 'VOLT 11.85', 'OUTP OFF'])
    expect(ending).toMatchObject({
      cause: 'refused',
      detail: expect.stringMatching(/^15.8 V is outside.* at cycle 4\.$/),
    })
  })

  test('is not sent without its reading, and nothing is measured at the old one', async () => {
    const each =
      '[{ measure: psu.rail, as: rail }, { set: psu.voltage, to: { calc: "rail" } }, { measure: psu.temperature }]'
    const { psu, run } = await bench([[...ON, `{ repeat: 2, on_fail: continue, each: ${each} }`]])
    reply(psu, '')
    expect((await run()).verdict).toBe('INCONCLUSIVE')
    expect(psu.writes()).toEqual(['VOLT 5.00', 'OUTP ON', 'OUTP OFF'])
    expect(psu.received).not.toContain('TEMP?')
  })
})

test('a computed limit follows the reading before it, and never passes without one', async () => {
  const each = '[{ measure: psu.rail, as: a }, { measure: psu.rail, as: b, expect: { calc: "a / 2", tolerance: 2 % } }]'
  const { psu, run, read } = await bench([
    [
      `{ repeat: 3, on_fail: continue, each: ${each} }`,
      '{ calc: b, unit: V, expect: { min: 1 V, max: { calc: "a" } } }',
    ],
  ])
  reply(psu, '4', '2.04', '8', '2', '', '2')
  const judged = readingsOf(await run()).filter(({ name }) => name === 'b')
  expect(judged.map(({ verdict, limit }) => [verdict, limit?.text])).toEqual([
    ['PASS', '2 V ± 2 %'],
    ['FAIL', '4 V ± 2 %'],
    ['INCONCLUSIVE', undefined],
    ['INCONCLUSIVE', undefined],
  ])
  expect(read('records/RECORDS.md')).toMatch(/3 points; 1 failed, first at cycle 2\) +\| a \/ 2 ± 2 % +\| FAIL/)
})

test('a sweep over keys sends each, and a failed point is named by its settings', async () => {
  const keys =
    '{ sweep: psu.output, as: power, values: [on, off], each: [{ measure: psu.rail, expect: at least 4 V }] }'
  const { psu, run } = await bench([[`{ sweep: psu.voltage, as: vin, values: [5 V], each: [${keys}] }`]])
  expect((await run()).ending.detail).toBe('psu.rail at vin 5 V, power off: 0 V, FAIL. Expected at least 4 V.')
  expect(psu.writes().slice(0, 3)).toEqual(['VOLT 5.00', 'OUTP ON', 'OUTP OFF'])
})

describe('an optional test', () => {
  test('is left out by a condition or by the operator, and spoils no run', async () => {
    const { psu, start, answer, ended, read } = await bench([
      ['{ ask: Fan fitted?, expect: yes or no, as: fan }', '{ set: psu.voltage, to: 9 V, when: fan == yes }'],
      ['{ when: fan == yes }', ...ON],
      ['{ when: fan == no }'],
      ['{ measure: psu.rail, expect: at most 1 V, when: fan == no }'],
    ])
    await start({ attended: true })
    await answer({ kind: 'yes-no', yes: false })
    await answer({ kind: 'not-applicable', reason: 'No cover on this one.' })
    const { verdict, steps } = await ended()
    expect(verdict).toBe('PASS')
    expect(steps.map(({ attempts }) => attempts[0].outcome)).toEqual(['ran', 'not-applicable', 'not-applicable', 'ran'])
    expect(psu.writes()).toEqual([])
    expect(read('records/RECORDS.md')).toContain('1 of 4 steps passed, 1 only recorded readings, 2 did not apply.')
  })

  test('sets aside no failure, and a condition that cannot be decided is no reason to leave one out', async () => {
    const { start, answer, ended, run, psu } = await bench([
      ['{ measure: psu.rail, as: rail, expect: 5 V, on_fail: continue }', '{ ask: Lit?, when: rail < 1 V }'],
    ])
    await start({ attended: true })
    await answer({ kind: 'not-applicable', reason: 'No lamp.' })
    expect((await ended()).verdict).toBe('FAIL')
    reply(psu, '')
    expect(await run()).toMatchObject({
      verdict: 'INCONCLUSIVE',
      ending: { detail: expect.stringMatching(/^Condition/) },
    })
  })
})

test('a reading with no limit is written as recorded, and the record says that nothing was judged', async () => {
  const { run, read } = await bench([['{ measure: psu.rail }']])
  const ended = await run()
  expect(readingsOf(ended)).toMatchObject([{ verdict: 'PASS', judged: false }])
  expect(rowsOf(read(ended.artifacts[0]))[1]).toMatch(/,psu.rail,0,V,,,,recorded,.*,false,,,/)
  expect(read('records/RECORDS.md')).toContain('Nothing was judged')
  expect(read('records/RECORDS.md')).not.toMatch(/\| PASS/)
})

test('a step that asks for a reading needs one, keeps it when it is failed, and takes no text as a photo', async () => {
  const prose = 'Type the temperature of the regulator, 20 to 60 °C, once (REQ-001) is met.'
  const { start, answer, ended, read } = await bench([prose])
  await start({ attended: true })
  await expect(answer({ kind: 'done', readings: [''] })).rejects.toThrow('asks for a reading')
  const photos = [{ type: 'image/png', base64: btoa('Only some text, in a file named .png') }]
  await expect(answer({ kind: 'failed', photos })).rejects.toThrow('Photo 1 is not an image')
  await answer({ kind: 'failed', readings: ['58.7'] })
  const run = await ended()
  expect([run.verdict, readingsOf(run)[0].value]).toEqual(['FAIL', 58.7])
  expect(read('records/RECORDS.md')).toContain('once… (REQ-001)')
})

test('a paused run sends nothing more of its own, and a trip still ends it', async () => {
  const trips = '{ watch: psu.temperature, expect: at most 60 °C, every: 20 ms, max_gap: 20 s }'
  const each = '[{ measure: psu.rail, expect: 5 V }, { wait: 20 ms }]'
  const { psu, start, call, state, ended } = await bench([[...ON, `{ repeat: 9000, each: ${each} }`]], { trips })
  const count = (wanted) => psu.received.filter((line) => line === wanted).length
  const pause = async () => {
    const before = count('MEAS:VOLT?')
    await until(() => count('MEAS:VOLT?') > before + 2)
    await call('run.pause', { paused: true })
    return until(() => state().then(({ run }) => run.pause === 'paused' && run))
  }
  await start()
  const { progress } = await pause()
  expect(progress).toMatchObject({ point: `cycle ${count('MEAS:VOLT?')}`, points: 9000 })
  expect(progress.leftMs).toBeGreaterThan(170_000)
  await call('run.pause', { paused: false })
  await pause()
  const [readings, looks] = [count('MEAS:VOLT?'), count('TEMP?')]
  await until(() => count('TEMP?') > looks + 5)
  expect([count('MEAS:VOLT?'), psu.output.on]).toEqual([readings, true])
  psu.quirk = (line) => (line === 'TEMP?' ? '80' : undefined)
  expect((await ended()).steps[0].attempts[0].reason).toMatch(new RegExp(`80 °C.* It was at cycle ${readings}\\.$`))
  expect(psu.output.on).toBe(false)
})

test('a knob that is turned during a pause is noticed, though the sweep would set it again', async () => {
  const each = '[{ repeat: 9000, each: [{ measure: psu.rail, expect: at most 6 V }, { wait: 5 ms }] }]'
  const { psu, start, call, state, ended } = await bench([
    [...ON, `{ sweep: psu.voltage, values: [5 V, 6 V], each: ${each} }`],
  ])
  await start()
  await until(() => psu.received.includes('MEAS:VOLT?'))
  await call('run.pause', { paused: true })
  await until(async () => (await state()).run.pause === 'paused')
  psu.output.volts = 3
  await call('run.pause', { paused: false })
  expect(await ended()).toMatchObject({
    verdict: 'INCONCLUSIVE',
    ending: { detail: expect.stringContaining('was set to 5 V') },
  })
})

test('a rehearsal sits out no wait or capture, settles all the same, and has the faults that are on', async () => {
  const devices = {
    psu: '{ profile: scpi-supply, simulator: supply }',
    dmm: '{ profile: scpi-meter, simulator: meter }',
  }
  const cycle =
    '[{ set: psu.output, to: on }, { wait: 1 h }, { measure: dmm.voltage, expect: 3.3 V ± 1 % }, { set: psu.output, to: off }, { measure: dmm.voltage, expect: at most 0.1 V, within: 1 h }]'
  const steps = [
    [
      '{ set: psu.voltage, to: 12 V }',
      `{ repeat: 24, each: ${cycle} }`,
      '{ capture: dmm.voltage, every: 5 s, for: 48 h }',
    ],
  ]
  const { run, call } = await approvedBench({ devices, steps })
  expect((await run({ rehearse: true })).verdict).toBe('PASS')
  await call('simulator.fault', { fault: 'board-shorted', active: true })
  expect((await run({ rehearse: true })).verdict).toBe('FAIL')
})

describe('a block', () => {
  const { devices } = parseSetup({
    bench: { file: 'bench.yaml', text: benchOf({ psu: device({ connection: 'tcp: "127.0.0.1:1"' }) }) },
    profiles: [{ reference: './supply.yaml', text: PROFILE }],
  })
  const plan = (...actions) => {
    const blocks = [{ yaml: actions.map((each) => `- ${each}\n`).join(''), source: { file: 'REPORT.md', line: 1 } }]
    return planSteps([{ blocks }] as never, devices)[0].actions
  }

  test.each([
    ['from: 0.1 V, to: 10 V, per_decade: 2', [0.1, 0.32, 1, 3.16, 10]],
    ['from: 8 V, to: 1 V, points: 4, scale: log', [8, 4, 2, 1]],
    ['from: 0 V, to: 1 V, points: 4', [0, 0.33, 0.67, 1]],
    ['from: 10 mV, to: 20 mV, points: 9, scale: log', [0.01, 0.02]],
  ])('sweeps %s', (range, values) => {
    expect(plan(`{ sweep: psu.voltage, ${range}, each: [] }`)).toMatchObject([{ values }])
  })

  test.each([
    ['{ sweep: psu.voltage, from: 0 V, to: 1 V, points: 3, scale: log, each: [] }', 'cross zero'],
    ['{ sweep: psu.voltage, from: 1 V, to: 9 V, step: 1 V, scale: log, each: [] }', 'has no step'],
    ['{ sweep: psu.output, from: on, to: off, step: 1, each: [] }', 'takes keys'],
    ['{ repeat: 0, each: [] }', '"repeat" is not right'],
    ['{ repeat: 1000, each: [{ repeat: 1000, each: [] }] }', 'more than 100000 points'],
    ['{ set: psu.voltage, to: { calc: hot } }', 'comes out as °C, not as V'],
    ['{ set: psu.output, to: { calc: "1" } }', 'cannot be computed'],
    ['{ measure: psu.rail, expect: { calc: "3.3" } }', '"tolerance" is missing'],
    ['{ measure: psu.rail, expect: { mix: 3 V } }', '"mix" is not a key'],
    ['{ measure: psu.rail, requirement: the rail }', 'one id'],
    ['{ measure: psu.rail, when: cold > 3 }', 'No earlier action gives "cold"'],
    ['{ measure: psu.rail, expect: { max: { calc: "ripple * 1.1" } } }', 'its names are in another unit'],
    ['{ when: hot > 3 }', 'for a whole step'],
  ])('with %s is a fault', (action, message) => {
    expect(() =>
      plan('{ measure: psu.temperature, as: hot }', '{ ask: Ripple, unit: mV, as: ripple }', action),
    ).toThrow(message)
  })
})
