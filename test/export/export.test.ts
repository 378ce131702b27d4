import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import Papa from 'papaparse'
import { describe, expect, test } from 'vitest'
import { readOpenHtf } from '../../src/main/bench/reported/openhtf'
import { entriesOf, select } from '../../src/main/evidence/entries'
import { contentOf } from '../../src/shared/record-content'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { approvedRig, POWER_ON, RAIL } from '../support/rig'
import { scratch } from '../support/scratch'

const HOSTILE = '=1+1<script>alert(1)</script>"&\u0007'
const STEPS = [
  [...POWER_ON, RAIL, '{ measure: psu.output_state, on_fail: continue }'],
  ['{ sweep: psu.voltage, values: [1 V, 2 V], each: [{ measure: psu.current, expect: at most 1 A }] }'],
  ['{ capture: psu.rail, every: 5 ms, frames: 5, expect: 3 V to 4 V }'],
  'Look <img src=x onerror=alert(1)> at **R\\_1** in [the plan](plan.md).',
]

async function exported(layout = {}) {
  const made = await approvedRig({ steps: STEPS, ...layout }, { operator: '<b>Operator</b>' })
  const run = await made.run({ serial: '=cmd' })
  const file = async (format) => made.read((await made.call('evidence.export', { format })).path)
  return { ...made, run, file }
}

describe(...needs('an export', 'pty'), () => {
  test('as HTML holds the requirements, the run, its charts, the approval and the hashes, and loads nothing', async () => {
    const { file, run, ledger } = await exported()
    const html = await file('html')
    const { artifacts } = (await ledger()).find(({ type }) => type === 'evidence')
    for (const fact of [
      'Rail in band',
      '3.301 V',
      'at <strong>R_1</strong> in the plan.',
      '3.3 V ± 2 %',
      run.candidate,
      'psu.voltage 0 V to 12 V',
      ...artifacts.map(({ sha256 }) => sha256),
    ]) {
      expect(html).toContain(fact)
    }
    expect(html.match(/<svg /g)).toHaveLength(2)
    expect(html).not.toMatch(/<(script|link|iframe)|(src|href)="(?!data:)/)
  })

  test('keeps text as text, in a page, a spreadsheet and XML', async () => {
    const { file } = await exported({ replies: { 'OUTP?': HOSTILE } })
    const [html, csv, xml] = [await file('html'), await file('csv'), await file('junit')]
    expect(html).toContain('&lt;script&gt;alert(1)')
    expect(html).not.toMatch(/<(script|img|b)\b/)
    expect(csv).toMatch(/,"'=1\+1.*,'=cmd,/)
    expect(csv).not.toMatch(/(^|,)"?=/m)
    expect(xml).not.toContain('\u0007')
    expect(xml).not.toContain('<img')
  })

  test('as JUnit fails for a failed step, and has an error for one that was not confirmed', async () => {
    expect(await (await exported()).file('junit')).toMatch(/<testsuites tests="5" failures="0" errors="1" skipped="0"/)
    const failed = await exported({ replies: { 'MEAS:VOLT?': '2.9' } })
    expect(await failed.file('junit')).toMatch(
      /<testsuites tests="5" failures="2" errors="0" skipped="3"[^]*psu.rail: 2.9 V/,
    )
  })

  test('charts an imported file, as the human report that it is', async () => {
    const { call, file } = await exported({ steps: [[RAIL]] })
    const base64 = Buffer.from('load (A),droop (mV)\n0,0\n1,20\n').toString('base64')
    await call('evidence.import', { name: 'droop.csv', base64, operator: 'Operator' })
    expect(await file('html')).toMatch(/human report \(imported\)[^]*aria-label="droop \(mV\)"[^]*>load \(A\)</)
  })

  test("from a reviewer's copy has the runs, and says when they were changed", async () => {
    const { root, run, state } = await exported()
    const copy = { root: scratch(), home: scratch() }
    cpSync(root, copy.root, { recursive: true })
    const cli = commandLine(copy)
    const { code, json } = await cli.run('export', '--json')
    expect([code, json.files.map((file) => path.basename(file))]).toEqual([
      0,
      ['report.html', 'readings.csv', 'junit.xml'],
    ])
    expect(readFileSync(json.files[0], 'utf8')).toMatch(new RegExp(`${(await state()).gate.station}[^]*3.301 V`))
    expect((await cli.run('verify')).stdout).toContain(`Signing key: ${(await state()).gate.station}`)

    // Nothing can be written under a file, as in a read-only copy.
    rmSync(path.join(copy.root, 'outputs/export'), { recursive: true })
    writeFileSync(path.join(copy.root, 'outputs/export'), '')
    expect(await cli.run('export')).toMatchObject({ code: 2, stderr: expect.stringMatching(/read-only[^]*--out/) })

    cpSync(path.join(root, run.artifacts[0]), path.join(copy.root, run.artifacts[1]))
    const out = path.join(scratch(), 'changed.html')
    expect((await cli.run('export', '--out', out)).code).toBe(1)
    expect(readFileSync(out, 'utf8')).toMatch(/NOT verified[^]*run.json/)
  })

  test('is narrowed to a run, a unit or a lot, says what it leaves out, and hides no failure', async () => {
    const stated =
      '    calibration: { date: 2020-03-01, due: 2021-03-01, certificate: C-17 }\n    uncertainty: { rail: 10 mV }\n'
    const bench = await approvedRig({
      steps: [[...POWER_ON, RAIL], [`{ sweep: psu.voltage, values: [1 V, 2 V], each: [${RAIL}] }`]],
      bench: stated,
    })
    const runOf = (serial, lot, reply) => {
      bench.psu.overrides['MEAS:VOLT?'] = reply
      return bench.run({ serial, lot })
    }
    await runOf('OLD', 'L0', '2.5')
    bench.write({ 'driver.py': 'print(2)\n' })
    await bench.approve()
    const good = await runOf('../A', 'L1', '3.3')
    await runOf('B', 'L1', '2.9')
    await runOf('C', 'L2', '9.9E37')
    expect((await bench.run({ rehearse: true, serial: 'B' })).verdict).toBe('PASS')
    const files = async (format, scope?) =>
      (await bench.call('evidence.export', { format, scope })).files.map((file) => bench.read(file.path))

    for (const [scope, held, leftOut] of [
      [undefined, 'E004 E003 E002', 'Rehearsals and simulations: 1. Runs of other candidates: 1 (1 FAIL).'],
      [{ of: 'all' }, 'E005 E004 E003 E002 E001', 'Nothing'],
      [{ of: 'run', name: good.id }, 'E002', 'present candidate: 2 (1 FAIL, 1 INCONCLUSIVE)'],
      [{ of: 'run', name: 'e005' }, 'E005', 'Every run in this report was simulated.'],
      [{ of: 'unit', name: '../A' }, 'E002', 'not in this report'],
      [{ of: 'unit', name: 'B' }, 'E003', 'Rehearsals and simulations: 1.'],
      [{ of: 'lot', name: 'L1' }, 'E003 E002', 'present candidate: 1 (1 INCONCLUSIVE)'],
    ]) {
      const [html, junit] = await files(['html', 'junit'], scope)
      expect(html.match(/(?<=<h3>)E\d+/g).join(' ')).toBe(held)
      expect(html).toContain(leftOut)
      expect(html).toContain('Unit B failed')
      expect(junit).toMatch(/<failure message="[^"]*2\.9 V/)
    }
    expect(bench.read('outputs/export/report.html')).toMatch(
      /The runs that count[^]*2021-03-01.*OVERDUE.*C-17[^]*3.3 V ± 0.01 V/,
    )
    await expect(files('html', { of: 'lot', name: 'L9' })).rejects.toMatchObject({ code: 'input' })
    await expect(
      bench.call('evidence.download', { path: 'outputs/export/../../STATE.md', inStation: false }),
    ).rejects.toThrow('no export')

    const rows = async (scope?) =>
      Papa.parse((await files('csv', scope))[0], { header: true, skipEmptyLines: true }).data
    expect(new Set((await rows()).map(({ record }) => record)).size).toBe(5)
    expect(await rows({ of: 'unit', name: 'B' })).toMatchObject([
      { value: '2.9', lot: 'L1', uncertainty: '0.01', certificate: 'C-17', calibration_overdue: 'true' },
    ])

    const texts = await files('openhtf', { of: 'all' })
    const records = texts.map((text) => JSON.parse(text))
    expect(records.map(({ dut_id, outcome }) => `${dut_id} ${outcome}`)).toEqual([
      'SIMULATED B ERROR',
      'C ERROR',
      'B FAIL',
      '../A PASS',
      'OLD FAIL',
    ])
    for (const { phases } of records.slice(0, 2)) expect(JSON.stringify(phases)).not.toContain('"PASS"')
    expect(records[3]).toMatchObject({
      station_id: (await bench.state()).gate.station,
      metadata: { benchgate: { lot: 'L1', instruments: [{ calibration: { overdue: true } }] } },
      phases: [
        { measurements: { 'psu.rail': { validators: ['3.234 <= x <= 3.366'], units: { code: 'VLT' } } } },
        {
          measurements: {
            'psu.rail': {
              measured_value: [
                [1, 3.3],
                [2, 3.3],
              ],
              dimensions: [{ code: 'VLT' }],
            },
          },
        },
      ],
    })
    const readBack = texts.map((text) => readOpenHtf(text, 'record.json'))
    expect(readBack.map((entries) => entries.every(({ test }) => !test || test.outcome === 'passed'))).toEqual(
      records.map(({ outcome }) => outcome === 'PASS'),
    )
    expect(readBack[2][0].reading).toMatchObject({ value: 2.9, unit: 'V', expect: '3.234 to 3.366' })
  })
})

const WHOLE = 'psu, over 3.0 s: frames 9, rejected 0, gaps 0.'

// As the first releases wrote them, with no verdict in the Result.
test.each([
  ['at most 1 A', 'each sample inside', WHOLE, 'PASS'],
  ['at most 1 A', 'OUTSIDE the limit', WHOLE, 'FAIL'],
  ['at most 1 A', 'each sample inside', `${WHOLE} psu.i read 0.2 A, and tripped its limit of at most 0.1 A.`, 'FAIL'],
  ['at most 1 A', 'each usable sample inside; 1 missing or overloaded', WHOLE, 'INCONCLUSIVE'],
  ['at most 1 A', 'no usable sample', WHOLE, 'INCONCLUSIVE'],
  ['at most 1 A', 'each sample inside', WHOLE.replace('gaps 0', 'gaps 2'), 'INCONCLUSIVE'],
  ['at most 1 A', 'each sample inside', `${WHOLE} It was silent for the last 2.0 s.`, 'INCONCLUSIVE'],
  ['at most 1 A', 'each sample inside', `${WHOLE} It was cut short, and this record was made later.`, 'INCONCLUSIVE'],
  ['none', 'not judged', WHOLE, ''],
])('a recording with the limit "%s", "%s" and "%s" is found under "%s"', (limit, found, result, verdict) => {
  const text = `## E001

Kind / scope: measurement
Claim: A recording of psu
Result: ${result}

| Channel | Unit | Samples | Least | Greatest | Mean | Limit | Found |
| --- | --- | --- | --- | --- | --- | --- | --- |
| psu.i | A | 9 | 0.1 | 0.2 | 0.15 | ${limit} | ${found} |`
  const record = { id: 'E001', text, fields: contentOf(text).fields, mentions: [] }
  const [entry] = entriesOf([], [], [record])
  expect([entry.verdict, select([entry], { filter: { verdict: 'FAIL' } }).length > 0]).toEqual([
    verdict,
    verdict === 'FAIL',
  ])
})
