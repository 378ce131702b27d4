import { expect, test } from 'vitest'
import { besideLimit } from '../../src/shared/beside-limit'
import { parseBand } from '../../src/shared/limit'
import { driftOf, inLimitsUnit, marginOf } from '../../src/shared/model/trend'
import { approvedRig, POWER_ON, RAIL, report, STATE } from '../support/rig'

test('margin is to the nearer bound, and drift takes three readings', () => {
  expect([3.25, 3.7, null].map((value) => marginOf({ value, limit: parseBand('3.2 V to 3.6 V') }))).toEqual([
    0.05,
    -0.1,
    null,
  ])
  expect(marginOf({ value: 4, limit: parseBand('at most 10 mA') })).toBe(6)
  expect(driftOf([3.3, null, 3.31, 3.32].map((value) => ({ value })))).toBe(0.01)
  expect(driftOf([{ value: 1 }, { value: 2 }])).toBeNull()
})

test("a value is shown in its limit's prefix, with all that goes with it", () => {
  const limit = parseBand('at most 10 mA', 'A')
  const { unit, points } = inLimitsUnit({ unit: 'A', points: [{ value: 0.00353, limit }] })
  expect([points[0].value, unit, marginOf(points[0])]).toEqual([3.53, 'mA', 6.47])
  const reading = {
    value: 0.00353,
    unit: 'A',
    limit,
    uncertainty: 0.00002,
    spread: { min: 0, max: 0.004, stdev: 1e-4 },
  }
  expect(besideLimit(reading)).toMatchObject({ value: 3.53, unit: 'mA', uncertainty: 0.02, spread: { stdev: 0.1 } })
})

test('the Evidence view gets a page at a time, and a requirement its own measurement with the failing one first', async () => {
  const current = '{ measure: psu.current, as: idle, expect: at most 300 mA }'
  const other = '{ measure: psu.current, as: other, expect: at most 1 A, requirement: REQ-002 }'
  const rig = await approvedRig({
    steps: [[...POWER_ON, other, current, RAIL]],
    files: { 'STATE.md': `${STATE}| REQ-002 | Current | TEST-002 | UNTESTED | |\n` },
  })
  for (const [serial, rail] of Object.entries({ A: '3.1234', B: '3.3', C: '3.3' })) {
    rig.psu.overrides['MEAS:VOLT?'] = rail
    await rig.run({ serial })
  }
  const ids = async (asked) => (await rig.call('evidence.page', { most: 1, ...asked })).entries.map(({ id }) => id)
  expect(await rig.call('evidence.page', { most: 1 })).toMatchObject({
    entries: [{ id: 'H001' }, { id: 'E003', run: { serial: 'C' } }],
    counts: { runs: 3, E: 3, D: 0, H: 1 },
    choices: { verdict: ['FAIL', 'PASS'], unit: ['A', 'B', 'C'] },
  })
  expect(await ids({ filter: { verdict: 'FAIL' } })).toEqual(['E001'])
  // With fewer decimals it could be the seconds of another record's date.
  expect(await ids({ filter: { text: 'PSU.RAIL 3.1234' } })).toEqual(['E001'])
  expect(await ids({ requirement: 'REQ-001', most: 2 })).toEqual(['E003', 'E002'])
  expect(await rig.call('evidence.record', { id: 'E002' })).toMatchObject({ run: { serial: 'B' } })

  const shown = async (asked) =>
    (await rig.call('evidence.trends', { key: '', ...asked })).trends.map(
      ({ name, points }) => `${name} ${points.length}`,
    )
  expect(await shown({ requirement: 'REQ-001' })).toEqual(['idle 0', 'psu.rail 3'])
  expect(await shown({ requirement: 'REQ-002', filter: { unit: 'B' } })).toEqual(['other 1'])
})

test('a measurement is followed across candidates and limits, in runs that are as they were signed', async () => {
  let rail = '3.3'
  const rig = await approvedRig({ replies: { 'MEAS:VOLT?': () => rail } })
  const first = await rig.run({ serial: 'A' })
  rail = '3.35'
  rig.write({ 'outputs/REPORT.md': report([[...POWER_ON, '{ measure: psu.rail, expect: at most 3340 mV }']]) })
  await rig.approve()
  await rig.run({ serial: 'B' })
  await rig.run({ rehearse: true })

  const { trends } = await rig.call('evidence.trends')
  expect(trends).toMatchObject([{ name: 'psu.rail', unit: 'V', requirements: ['REQ-001'] }])
  const { points } = trends[0]
  expect(points.map((point) => [point.value, marginOf(point), point.verdict, point.run.simulated])).toEqual([
    [3.3, 0.066, 'PASS', false],
    [3.35, -0.01, 'FAIL', false],
    [3.3, 0.04, 'PASS', true],
  ])
  expect(points[0].run.candidate).not.toBe(points[1].run.candidate)

  const file = `outputs/runs/${first.id}/run.json`
  rig.write({ [file]: rig.read(file).replace('3.3,', '3.31,') })
  const after = await rig.call('evidence.trends')
  expect(after.trends[0].points.map(({ run }) => run.serial)).toEqual(['B', null])
  expect(after.omitted).toEqual([`${file} is missing, or has changed since it was signed.`])
})

test("a sweep counts by its worst point, and a run's own tables are charted", async () => {
  const replies = ['3.3', '3.31', '3.25', '3.32']
  const sweep = `{ sweep: psu.voltage, values: [5 V, 6 V, 7 V], as: vin, each: [{ measure: psu.rail, as: out, expect: 3.3 V ± 2 % }] }`
  const rig = await approvedRig({
    steps: [[...POWER_ON, RAIL, sweep]],
    replies: { 'MEAS:VOLT?': () => replies.shift() },
  })
  const run = await rig.run()
  expect((await rig.call('evidence.trends')).trends).toMatchObject([
    { swept: false, points: [{ value: 3.3 }] },
    { swept: true, points: [{ value: 3.25 }] },
  ])
  const view = (name) => rig.call('series.view', { source: `outputs/runs/${run.id}/${name}`, columns: 8000 })
  expect(await view('step-1-sweep.csv')).toMatchObject({
    info: { axis: { name: 'vin', unit: 'V' }, channels: [{ name: 'out', unit: 'V' }] },
    traces: [{ time: [5, 6, 7], value: [3.31, 3.25, 3.32] }],
  })
  expect(await view('readings.csv')).toMatchObject({
    info: { channels: [{ name: 'psu.rail', unit: 'V', limit: { min: 3.234, max: 3.366 } }, { name: 'out' }] },
    traces: [{ value: [3.3] }, { statistics: { count: 3, min: 3.25, max: 3.32 } }],
  })
})
