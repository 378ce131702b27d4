import { cpSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { approvedRig, POWER_ON, RAIL } from '../support/rig'
import { scratch } from '../support/scratch'

const HOSTILE = '=1+1<script>alert(1)</script>"&\u0007'
const STEPS = [
  [...POWER_ON, RAIL, '{ measure: psu.output_state, on_fail: continue }'],
  ['{ sweep: psu.voltage, values: [1 V, 2 V], each: [{ measure: psu.current, expect: at most 1 A }] }'],
  ['{ capture: psu.rail, every: 5 ms, frames: 5, expect: 3 V to 4 V }'],
  'Look <img src=x onerror=alert(1)> at it.',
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

    cpSync(path.join(root, run.artifacts[0]), path.join(copy.root, run.artifacts[1]))
    const out = path.join(scratch(), 'changed.html')
    expect((await cli.run('export', '--out', out)).code).toBe(1)
    expect(readFileSync(out, 'utf8')).toMatch(/NOT verified[^]*run.json/)
  })
})
