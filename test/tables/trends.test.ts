import { expect, test } from 'vitest'
import { parseBand } from '../../src/shared/limit'
import { driftOf, marginOf } from '../../src/shared/model/trend'
import { approvedRig, POWER_ON, RAIL, report } from '../support/rig'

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
