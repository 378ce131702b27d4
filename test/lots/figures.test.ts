import { describe, expect, test } from 'vitest'
import { unitsCsv } from '../../src/main/evidence/lots/csv'
import { analyse } from '../../src/main/evidence/lots/lot'
import { lotSection } from '../../src/main/evidence/lots/report'
import { bySocket, findUnit, identify, nominate } from '../../src/main/instruments/units'
import { judge, parseBand } from '../../src/shared/limit'
import { histogramOf, index, percent } from '../../src/shared/lot-figures'
import { Scans } from '../../src/shared/scan'

/** The fluid weights of 100 cans, from "Computing Capability Indices" in the SAS/QC User's Guide, PROC CAPABILITY. */
const CANS =
  `12.07 12.02 12.00 12.01 11.98 11.96 12.04 12.05 12.01 11.97 12.03 12.03 12.00 12.04 11.96 12.02 12.06 12.00 12.02 11.91
12.05 11.98 11.91 12.01 12.06 12.02 12.05 11.90 12.07 11.98 12.02 12.11 12.00 11.99 11.95 11.98 12.05 12.00 12.10 12.04
12.06 12.04 11.99 12.06 11.99 12.07 11.96 11.97 12.00 11.97 12.09 11.99 11.95 11.99 11.99 11.96 11.94 12.03 12.09 12.03
11.99 12.00 12.05 12.04 12.05 12.01 11.97 11.93 12.00 11.97 12.13 12.07 12.00 11.96 11.99 11.97 12.05 11.94 11.99 12.02
11.95 11.99 11.91 12.06 12.03 12.06 12.05 12.04 12.03 11.98 12.05 12.05 12.11 11.96 12.00 11.96 11.96 12.00 12.01 11.98`
    .split(/\s+/)
    .map(Number)

/** A run of one step that reads `rail`, once for each try. */
function run(serial, values, { limit = '3 V to 4 V', unit = 'V', reading = {}, digest = {}, ...summary } = {}) {
  const band = limit ? parseBand(limit, unit) : null
  const attempts = [values].flat().map((value) => {
    const { verdict } = value === null ? { verdict: 'INCONCLUSIVE' } : judge({ value, unit }, band)
    const readings = [{ key: 'rail', name: 'rail', value, unit, limit: band, verdict, judged: !!band, ...reading }]
    return { verdict, word: verdict, outcome: 'ran', readings }
  })
  const { verdict } = attempts.at(-1)
  const steps = [{ place: 'p', words: 'Measure.', number: 1, attempts }]
  return {
    run: { id: 'r', serial, verdict, simulated: false, candidate: 'c', startedAt: 't', evidence: ['E1'], ...summary },
    digest: digest && { whole: true, ending: { cause: verdict === 'PASS' ? 'completed' : 'failed' }, steps, ...digest },
  }
}
const analysed = (runs, choice = {}) => analyse({ name: 'L', simulated: false, readings: 'last', ...choice }, runs)
const lotOf = (runs, choice = {}) => analysed(runs, choice).lot
const units = (values, options?, prefix = 'U') => values.map((value, at) => run(`${prefix}${at}`, value, options))

describe('the published example', () => {
  test('both limits give its Cp, Cpk, interval and shares outside', () => {
    const lot = lotOf(units(CANS, { limit: '11.95 V to 12.05 V' }))
    const [found] = lot.measurements
    expect(found.cp).toBeCloseTo(0.354967, 6)
    expect(found.cpk).toBeCloseTo(0.288943, 6)
    expect(found.cpkInterval[0]).toBeCloseTo(0.21221, 6)
    expect(found.cpkInterval[1]).toBeCloseTo(0.365677, 6)
    expect(lot).toMatchObject({ yield: 0.77, tooFew: false, notes: [] })
    expect(lot.causes.map(({ cause, units }) => [cause, units])).toEqual([
      ['rail too high', 16],
      ['rail too low', 7],
    ])
    expect(['count', 'failed'].map((key) => found.bins.reduce((sum, bin) => sum + bin[key], 0))).toEqual([100, 23])
  })

  test.each([
    ['at least 11.95 V', 0.420991],
    ['at most 12.05 V', 0.288943],
  ])('%s gives its one-sided index, and no Cp', (limit, cpk) => {
    expect(lotOf(units(CANS, { limit })).measurements).toMatchObject([{ cp: null, cpk: expect.closeTo(cpk, 6) }])
  })
})

const STOPPED = { verdict: 'INCONCLUSIVE', digest: { ending: { cause: 'stop' } } }
const stepOf = (place, word, outcome) => ({ place, number: 1, attempts: [{ word, outcome, readings: [] }] })
const LEFT_OUT = {
  digest: { steps: [stepOf('p', 'not applicable', 'not-applicable'), stepOf('q', 'PASS', 'confirmed')] },
}
const PART = { digest: { whole: false } }

test.each([
  ['a pass', [[3.3]], 'PASS', true, null],
  ['a retest', [[2], [3.3]], 'PASS', false, null],
  ['a step tried twice', [[[2, 3.3]]], 'PASS', false, null],
  ['a later failure', [[3.3], [5]], 'FAIL', false, 'rail too high'],
  ['no reading', [[null]], 'INCONCLUSIVE', false, 'rail gave no reading'],
  ['a stop', [[3.3, STOPPED]], 'INCONCLUSIVE', false, 'Stopped before its end'],
  ['a stop after a pass', [[3.3], [3.3, STOPPED]], 'INCONCLUSIVE', false, 'Stopped before its end'],
  ['a stop after a failure', [[2], [3.3, STOPPED]], 'FAIL', false, 'rail too low'],
  ['a step left out after its failure', [[2], [3.3, LEFT_OUT]], 'FAIL', false, 'rail too low'],
  ['a step left out after its repair', [[2], [3.3], [3.3, LEFT_OUT]], 'PASS', false, null],
  ['some steps', [[3.3, PART]], 'INCONCLUSIVE', false, 'Only some of the steps were run'],
  ['some steps after a failure', [[2], [3.3, PART]], 'FAIL', false, 'rail too low'],
  ['some steps after a pass', [[3.3], [3.3, PART]], 'PASS', true, null],
  ['no limit', [[3.3, { limit: null }]], 'INCONCLUSIVE', false, 'Nothing was judged'],
  ['a changed record', [[3.3, { digest: null }]], 'INCONCLUSIVE', false, 'Its record is missing or changed'],
])('a unit with %s', (_, runs, verdict, firstPass, cause) => {
  expect(lotOf(runs.map((each) => run('U', ...each))).units).toMatchObject([{ verdict, firstPass, cause }])
})

test('runs with no serial number, simulations and rehearsals are no real units', () => {
  const others = [run('S', 3.3, { simulated: true }), run('R', 3.3, { simulated: true, digest: { rehearsal: true } })]
  const runs = [run('U', 3.3), run(null, 2), ...others]
  expect(lotOf(runs)).toMatchObject({ unitCount: 1, tooFew: true, notCounted: { noSerial: 1, simulated: 2 } })
  expect(lotOf(runs).notes.join(' ')).toMatch(/Too few units.*of which 1 did not pass/)
  expect(lotOf(runs).measurements).toMatchObject([{ count: 1, stdev: null }])
  expect(lotOf(runs, { simulated: true }).units).toMatchObject([{ serial: 'S' }])
})

test('a unit gives one reading and meets a cause once, however often it is tried', () => {
  const runs = [run('A', 2), run('A', [2.5, 3.5]), run('A', null), run('B', 3.1)]
  expect(lotOf(runs).measurements).toMatchObject([{ count: 2, min: 3.1, max: 3.5 }])
  expect(lotOf(runs, { readings: 'first' }).measurements).toMatchObject([{ count: 2, min: 2, failed: 1 }])
  expect(lotOf(runs).causes[0]).toEqual({ cause: 'rail too low', step: 1, units: 1, notPassed: 1 })
})

test('variants and changed limits are not pooled', () => {
  const { measurements, variants } = lotOf([
    ...units([3.2, 3.4], { variant: 'a' }),
    ...units([3.3], { variant: 'a', limit: '3.5 V ± 0.5 V' }, 'same'),
    ...units([3.3], { variant: 'a', limit: '3.2 V to 3.4 V' }, 'tight'),
    run('B0', 5, { variant: 'a' }),
    ...units([5, 7], { variant: 'b', limit: '4 V to 6 V' }, 'B'),
  ])
  expect(measurements).toMatchObject([
    { variant: 'a', count: 3, lower: 3, max: 3.4, notes: expect.arrayContaining([expect.stringMatching(/changed/)]) },
    { variant: 'a', count: 1, lower: 3.2 },
    { variant: 'b', count: 2, lower: 4 },
  ])
  expect(variants).toMatchObject([
    { variant: 'a', yield: 0.8 },
    { variant: 'b', yield: 0.5, firstPassYield: 0 },
  ])
})

const FIVE = [3.1, 3.2, 3.3, 3.4, 3.5]
test.each([
  [FIVE.slice(1), {}, /Too few units for Cp/],
  [Array(7).fill(3.3), {}, /Every unit read the same/],
  [FIVE, { limit: null }, /no limit/],
  [FIVE, { reading: { formula: 'vin / 2 ± 2 %' } }, /worked out for each unit/],
  [FIVE, { reading: { swept: true } }, /either bound/],
])('no capability is given for %j with %j', (values, options, why) => {
  const [found] = lotOf(units(values, options)).measurements
  expect(found).toMatchObject({ cp: null, cpk: null, count: values.length })
  expect(found.notes.join(' ')).toMatch(why)
  expect(histogramOf(found).bars.every(({ x, width, height }) => x > 0 && width > 0 && height > 0)).toBe(true)
})

test('no bar lies across a limit, and a dead board does not hide the others', () => {
  const [cans] = lotOf(units(CANS, { limit: '11.95 V to 12.05 V' })).measurements
  for (const { from, to, count, failed } of cans.bins) expect(failed).toBe(to <= 11.95 || from >= 12.05 ? count : 0)
  const [found] = lotOf(units([...FIVE, 0])).measurements
  expect(found).toMatchObject({
    count: 6,
    min: 0,
    notes: expect.arrayContaining([expect.stringMatching(/far out.*: 1/)]),
  })
  expect(found.bins.map(({ from }) => from)).toEqual(FIVE)
})

test.each([
  [[0.3, 0.1 + 0.2], 'at most 1 V'],
  [[1e-15, 2e-15, 4e-15], 'at most 1000 V'],
  [[-5, 0, 0.1, 5], '-5 V to 5 V'],
  [[1, 2, 9e6], 'exactly 3 V'],
])('each of %j is in a bin against %s', (values, limit) => {
  const [{ bins }] = lotOf(units(values, { limit })).measurements
  expect(bins.reduce((sum, { count }) => sum + count, 0)).toBe(values.length)
})

test('figures are in the unit of their limit, and are not rounded up', () => {
  const { measurements } = lotOf(units([0.0035, 0.0037], { limit: 'at most 10 mA', unit: 'A' }))
  expect(measurements).toMatchObject([{ unit: 'mA', upper: 10, min: 3.5, max: 3.7 }])
  expect([percent(0.9999), percent(0.29), index(1.329)]).toEqual(['99.9 %', '29 %', '1.32'])
})

test('a serial number stays text in the table and the report', () => {
  const analysis = analysed([run('=1+1', 3.3), run('<b>', 2)])
  expect(unitsCsv(analysis).split('\n').slice(1, 3)).toEqual([
    "L,'=1+1,,PASS,true,1,,t,r,E1,false,3.3",
    'L,<b>,,FAIL,false,1,rail too low,t,r,E1,false,2',
  ])
  expect(lotSection(analysis.lot).source).toContain('<td>&lt;b&gt;</td>')
})

test.each([
  [[[' \x02SN 01\x1d\t\r', 0]], ['SN 01']],
  [[['SN01\tSN01', 0]], ['SN01']],
  [
    [
      ['SN01', 0],
      ['', 10],
      ['SN01', 900],
      ['SN01', 5000],
    ],
    ['SN01', '', 'SN01 was scanned twice.', 'SN01'],
  ],
  [
    [
      ['SN01SN01', 0],
      ['SN01SN01', 900],
    ],
    [expect.stringMatching(/looks like SN01 scanned twice/), 'SN01SN01'],
  ],
  [
    [
      ['1212', 0],
      ['', 5000],
    ],
    ['1212', undefined],
  ],
])('the scans %j', (typed, taken) => {
  const scans = new Scans()
  expect(typed.map(([text, atMs]) => scans.take(text, true, atMs)).map((scan) => scan.why ?? scan.serial)).toEqual(
    taken,
  )
})

test('a USB board under test is known by its kind and socket, and an instrument by its serial number', () => {
  const listed = (serialNumber, more = {}) =>
    identify([{ transport: 'serial', id: '2e8a:000a', position: '1-4:1.0', path: 'COM4', serialNumber, ...more }])
  const connection = { kind: 'serial', path: 'COM4' }
  const [board, instrument] = [bySocket(listed('A')), listed('A')].map((each) => nominate(connection, each).key)
  expect(findUnit('board', board, listed('B', { path: 'COM9' }))).toMatchObject({ path: 'COM9' })
  expect(findUnit('board', board, listed('B', { position: '1-5:1.0' }))).toBeNull()
  expect(findUnit('board', board, listed('B', { id: '0403:6001' }))).toBeNull()
  expect(findUnit('psu', instrument, listed('B'))).toBeNull()
})
