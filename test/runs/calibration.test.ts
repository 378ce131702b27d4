import { describe, expect, test } from 'vitest'
import { toMeasurement } from '../../src/main/gate/reading'
import { instrumentFacts } from '../../src/main/instruments/calibration'
import { parseSetup } from '../../src/main/instruments/setup'
import { parseBand } from '../../src/shared/limit'
import { formatUncertainty, parseUncertainty, uncertaintyOf } from '../../src/shared/uncertainty'
import { approvedBench, benchOf, device, layOutBench, ON } from '../bench/workspace'
import { gatedBench, gatedStep } from '../gated/support'
import { LAN_PROFILE, supplyOnLan } from '../support/lan'
import { open, readingsOf, report, until } from '../support/rig'

describe('an uncertainty', () => {
  test.each([
    ['5 mV', 10, 'V', 0.005],
    ['±(0.05 % + 2 mV)', -10, 'V', 0.007],
    ['+/- 0.0035% of reading + 0.0005% of 10 V range', 5, 'V', 0.000225],
    ['50 ppm rdg + 1e+1 uV', 2, 'V', 0.00011],
    ['0.5 points + 1 % of reading', 80, '%', 1.3],
    ['0.5 C', 25, '°C', 0.5],
  ])('of %s at %d %s is %d', (text, value, unit, wanted) => {
    expect(uncertaintyOf(parseUncertainty(text, unit), { value, unit })).toBe(wanted)
  })

  test.each([
    ['0,5 mV', 'V', 'has a comma'],
    ['0.05 % + 3 digits', 'V', 'depends on the range'],
    ['0.05 % of range', 'V', 'how large the range is'],
    ['2 %', '%', 'points or a share'],
    ['2 mA', 'V', 'not in V'],
    ['-2 mV', 'V', 'not a positive amount'],
    ['', 'V', 'not a positive amount'],
  ])('of "%s" in %s is refused', (text, unit, cause) => {
    expect(() => parseUncertainty(text, unit)).toThrow(cause)
  })

  test('is never shown smaller than it is', () => {
    expect(formatUncertainty(0.003601, 'V')).toBe('± 0.0037 V')
  })

  test.each([
    [3.3, false, 'PASS', false],
    [3.39, false, 'PASS', false],
    [3.391, false, 'PASS', true],
    [3.209, false, 'PASS', true],
    [3.401, false, 'FAIL', false],
    [3.39, true, 'PASS', false],
    [3.391, true, 'FAIL', false],
    [3.209, true, 'FAIL', false],
  ])('of 10 mV makes %d V in 3.2 V to 3.4 V, guarded %s, %s, marginal %s', (value, guarded, verdict, marginal) => {
    const check = {
      limit: parseBand('3200 mV to 3400 mV'),
      warn: null,
      uncertainty: parseUncertainty('10 mV', 'V'),
      guarded,
    }
    expect(toMeasurement({ name: 'rail', unit: 'V', origin: 'device', check }, { value, unit: 'V' }, 0)).toMatchObject({
      verdict,
      marginal,
      uncertainty: 0.01,
    })
  })
})

describe('a calibration', () => {
  const devicesOf = (...more: string[]) => {
    const devices = more.map((keys, at) => [
      `d${at}`,
      `{ profile: ./p.yaml, tcp: { host: 127.0.0.${at < 2 ? 1 : 2} }, ${keys} }`,
    ])
    const bench = { file: 'bench.yaml', text: benchOf(Object.fromEntries(devices)) }
    return parseSetup({ bench, profiles: [{ reference: './p.yaml', text: LAN_PROFILE }] }).devices
  }
  const at = (time: string) => new Date(time).getTime()

  test('holds through its last day, on all the channels of its instrument and on no other', () => {
    const devices = devicesOf('calibration: { date: 2024-02-29, interval: 1 year }', '', '')
    const overdue = (time) => devices.map((each) => instrumentFacts(each, null, at(time)).calibration?.overdue)
    expect(overdue('2025-02-28T23:59')).toEqual([false, false, undefined])
    expect(overdue('2025-03-01T00:00')).toEqual([true, true, undefined])
  })

  test('is of one unit', () => {
    const [meter] = devicesOf('calibration: { due: 2099-01-01, serial: MY-0042 }')
    const isOther = (identity) => instrumentFacts(meter, identity, 0).calibration.otherUnit
    expect(['ACME,M1,my-0042,1.0', 'ACME,M1,MY-00421,1.0', null].map(isOther)).toEqual([undefined, true, undefined])
  })

  test.each([
    ['calibration: { due: 01/02/2027 }', 'written year first'],
    ['calibration: { due: 2027-02-30 }', 'a day of the calendar'],
    ['calibration: { date: 2026-01-01 }', 'does not say when it ends'],
    ['calibration: { date: 2026-01-01, due: 2025-01-01 }', 'due before its date'],
    ['uncertainty: { rial: 1 mV }', 'no reading "rial"'],
  ])('written %s is refused', (keys, cause) => {
    expect(() => devicesOf(keys)).toThrow(cause)
  })
})

const STATED =
  'calibration: { date: 2020-03-01, interval: 12 months, certificate: C-17 }, uncertainty: { rail: 1 % + 10 mV }'
const IN_RECORD =
  'device psu (ACME,PS30,A,1.0), calibrated 2020-03-01, OVERDUE since 2021-03-01, certificate C-17, uncertainty of rail ±(1 % + 10 mV)'

test('an overdue calibration and an uncertainty reach the approval, the record and the sign-off', async () => {
  const psu = await supplyOnLan()
  const steps = [[...ON, '{ measure: psu.rail, expect: 4 V to 5.05 V }']]
  const bench = await approvedBench({ devices: { psu: device(psu, STATED) }, steps })
  const { cautions, candidate } = await bench.call('gate.review')
  expect(cautions).toContain('The calibration of psu is overdue: it was due on 2021-03-01.')
  const run = await bench.run()
  expect(readingsOf(run)).toMatchObject([{ value: 5, uncertainty: 0.06, verdict: 'PASS', marginal: true }])
  expect(bench.read('records/RECORDS.md')).toContain(IN_RECORD)
  expect(bench.read('records/RECORDS.md')).toContain('| 5 V ± 0.06 V | 4 V to 5.05 V | PASS, marginal |')
  const { calibration, report: signed } = await bench.call('project.previewSignOff', {
    candidate,
    operator: 'Operator',
  })
  expect(calibration).toEqual(['The calibration of psu was overdue: it was due on 2021-03-01.'])
  expect(signed.text).toContain(calibration[0])
})

test('a guard band fails a reading and a capture, and is refused where it could not work', async () => {
  const psu = await supplyOnLan()
  const guarded = 'expect: 4 V to 5.05 V, guard_band: true, on_fail: continue'
  const actions = [
    `{ measure: psu.rail, ${guarded} }`,
    `{ measure: psu.rail, ${guarded}, uncertainty: 50 mV }`,
    `{ capture: psu.rail, every: 10 ms, frames: 2, max_gap: 1 min, ${guarded} }`,
  ]
  const bench = await approvedBench({ devices: { psu: device(psu, STATED) }, steps: [[...ON, ...actions]] })
  expect(readingsOf(await bench.run()).map(({ verdict, guardBand }) => [verdict, guardBand])).toEqual([
    ['FAIL', 0.06],
    ['PASS', 0.05],
    ['FAIL', 0.06],
  ])
  for (const [action, cause] of [
    ['{ measure: psu.rail, guard_band: true }', 'it has no limit on a number'],
    ['{ calc: "1", expect: at most 2, guard_band: true }', 'no uncertainty gives its width'],
    ['{ measure: psu.rail, expect: 5 V ± 1 %, guard_band: true }', 'leaves nothing of 5 V ± 1 %'],
  ]) {
    bench.write({ 'outputs/REPORT.md': report([[action]]) })
    await expect(bench.call('gate.review')).rejects.toThrow(cause)
  }
})

test("a command's readings bring their uncertainty, and one with none cannot pass a guard band", async () => {
  const lines = [{ uncertainty: 0.01 }, { uncertainty: '2 %' }, {}, { uncertainty: '0,1 V' }].map((more, at) =>
    JSON.stringify({ name: `v${at}`, value: 5, unit: 'V', expect: 'at most 5.05 V', ...more }),
  )
  const body = `fs.appendFileSync(process.env.BENCHGATE_RESULTS, ${JSON.stringify(`${lines.join('\n')}\n`)})`
  const steps = [[gatedStep()], [gatedStep(', guard_band: true')]]
  const run = await (await gatedBench(body, { steps })).run()
  const words = readingsOf(run).flatMap(({ reported, verdict, marginal }) =>
    reported ? (marginal ? 'marginal' : verdict) : [],
  )
  expect(words).toEqual(['PASS', 'marginal', 'PASS', 'marginal', 'PASS', 'FAIL', 'INCONCLUSIVE', 'INCONCLUSIVE'])
})

test('an instrument that only a lease used is in the record, with its identity', async () => {
  const psu = await supplyOnLan()
  const meter = await supplyOnLan()
  const devices = { psu: device(psu, STATED), meter: device(meter, 'safe: none, calibration: { due: 2099-01-01 }') }
  const step = `{ run: [${JSON.stringify(process.execPath)}, --version], devices: [meter] }`
  const { root, home, read } = layOutBench({ devices, steps: [[step]] })
  const bench = await open(root, home)
  await bench.approve({ leases: true })
  expect((await bench.run()).devices).toMatchObject([
    { name: 'meter', identity: 'ACME,PS30,A,1.0', calibration: { due: '2099-01-01', overdue: false } },
  ])
  const { id } = await bench.call('lease.open', { devices: ['psu'] })
  await bench.call('lease.release', { lease: id })
  await until(async () => (await bench.state()).lease.status === 'ended')
  expect(read('records/RECORDS.md')).toContain(IN_RECORD)
})
