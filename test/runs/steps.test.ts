import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { approvedRig, POWER_ON, RAIL, readingsOf, report, rig } from '../support/rig'

const rowsOf = (csv) => csv.replace('\ufeff', '').trimEnd().split('\n')

describe(...needs('a run', 'pty'), () => {
  test('with nobody there confirms no step, and powers nothing after one', async () => {
    const { run, psu } = await approvedRig({ steps: ['Put on the goggles.', ['{ measure: psu.current }'], POWER_ON] })
    const { verdict, steps } = await run()
    expect(verdict).toBe('INCONCLUSIVE')
    expect(steps.map(({ attempts }) => attempts[0]?.verdict)).toEqual(['INCONCLUSIVE', 'PASS', undefined])
    expect(psu.writes()).toEqual([])
  })

  test('that measures and confirms nothing does not pass', async () => {
    const { run, requirement } = await approvedRig({ steps: [POWER_ON] })
    expect((await run()).verdict).toBe('INCONCLUSIVE')
    expect((await requirement()).status).toBe('UNTESTED')
  })

  test('keeps notes, photos, reasons and the serial number', async () => {
    const { start, answer, ended, read } = await approvedRig({ steps: ['Look at it.', 'Smell it.'] })
    await start({ attended: true, serial: '0012345' })
    await answer({
      kind: 'done',
      note: 'Clean | bright\n## E999',
      photos: [{ type: 'image/png', base64: btoa('\x89PNG\r\n\x1a\npixels') }],
    })
    await answer({ kind: 'skip', reason: 'A cold' })
    const { verdict, steps } = await ended()
    expect(verdict).toBe('INCONCLUSIVE')
    expect(read(steps[0].attempts[0].artifacts[0])).toMatch(/PNG[^]*pixels$/)
    expect(read('records/RECORDS.md')).toMatch(/human report[^]*unit under test 0012345[^]*bright[^]*skipped; A cold/)
    expect(read('records/RECORDS.md')).not.toMatch(/^## E999/m)
  })

  test('binds an answer to its prompt', async () => {
    const { start, prompt, call } = await approvedRig({ steps: ['One.', 'Two.'] })
    await start({ attended: true })
    const given = { prompt: (await prompt()).id, answer: { kind: 'done' } }
    await call('run.answer', given)
    await prompt()
    await expect(call('run.answer', given)).rejects.toThrow('no longer open')
  })

  test('judges a typed reading against the range in its step', async () => {
    const { start, answer, ended } = await approvedRig({ steps: ['The meter should show 49 to 51 V.'] })
    await start({ attended: true })
    await answer({ kind: 'done', readings: ['48,9'] })
    const run = await ended()
    expect(run.verdict).toBe('FAIL')
    expect(readingsOf(run)).toMatchObject([{ value: 48.9, unit: 'V', origin: 'operator' }])
  })

  test('asks again for a reading that could mean two things, and sends a dot', async () => {
    const steps = [['{ ask: "Read the meter", unit: V, expect: 3 V to 4 V }', '{ ask: "Is it smoking?", expect: no }']]
    const { start, answer, ended, read } = await approvedRig({ steps })
    await start({ attended: true })
    await expect(answer({ kind: 'reading', text: '3,300' })).rejects.toThrow('could mean')
    await answer({ kind: 'reading', text: '3,3' })
    await answer({ kind: 'yes-no', yes: false })
    const run = await ended()
    expect(run.verdict).toBe('PASS')
    expect(readingsOf(run).map(({ value }) => value)).toEqual([3.3, 'no'])
    expect(read('records/RECORDS.md')).toContain('3.3 V (human-reported)')
  })

  test('keeps each attempt of a retried step', async () => {
    const readings = ['2.9', '3.3']
    const steps = [[RAIL.replace(' }', ', on_fail: continue }')]]
    const { start, answer, ended, read } = await approvedRig({
      steps,
      replies: { 'MEAS:VOLT?': () => readings.shift() },
    })
    await start({ attended: true })
    await answer({ kind: 'retry', again: true })
    const run = await ended()
    expect(run.verdict).toBe('PASS')
    expect(run.steps[0].attempts.map(({ verdict }) => verdict)).toEqual(['FAIL', 'PASS'])
    expect(rowsOf(read(run.artifacts[0]))).toHaveLength(3)
    expect(read('records/RECORDS.md')).toMatch(/attempt 1.*2\.9 V.*FAIL[^]*attempt 2.*3\.3 V.*PASS/)
  })

  test('goes on after on_fail: continue, and still fails', async () => {
    const { run, psu } = await approvedRig({
      steps: [[RAIL.replace(' }', ', on_fail: continue }')], [...POWER_ON, RAIL]],
    })
    expect((await run()).verdict).toBe('FAIL')
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
  })

  test('sweeps in exact decimals, and saves a row for each point', async () => {
    const each =
      '[{ measure: psu.current, as: i }, { calc: "v * i * 1000", unit: mW, as: power, expect: at most 60 mW }]'
    const { run, psu, read } = await approvedRig({
      steps: [[`{ sweep: psu.voltage, as: v, from: 100 mV, to: 0.35 V, step: 0.1 V, each: ${each} }`]],
    })
    const { verdict, steps } = await run()
    expect(verdict).toBe('PASS')
    expect(psu.writes()).toEqual(['VOLT 0.1', 'VOLT 0.2', 'VOLT 0.3', 'OUTP OFF'])
    expect(rowsOf(read(steps[0].attempts[0].artifacts[0]))).toEqual([
      'v (V),i (A),power (mW),verdict',
      '0.1,0.2,20,PASS',
      '0.2,0.2,40,PASS',
      '0.3,0.2,60,PASS',
    ])
  })

  test('nests sweeps, and keeps a point that comes twice', async () => {
    const inner = '{ sweep: psu.voltage, as: b, values: [1 V, 2 V, 1 V], each: [{ calc: "a - b", unit: V, as: d }] }'
    const { run, read } = await approvedRig({
      steps: [
        [`{ sweep: psu.voltage, as: a, from: 2 V, to: 1 V, step: 1 V, each: [{ measure: psu.current }, ${inner}] }`],
      ],
    })
    const { artifacts } = (await run()).steps[0].attempts[0]
    expect(artifacts.map((file) => rowsOf(read(file)))).toEqual([
      [
        'a (V),b (V),psu.current (A),d (V),verdict',
        ...['2,1,0.2,1', '2,2,0.2,0', '2,1,0.2,1', '1,1,0.2,0', '1,2,0.2,-1', '1,1,0.2,0'].map(
          (row) => `${row},recorded`,
        ),
      ],
    ])
  })

  test('the approval names a requirement whose readings have no limit', async () => {
    const { call, write } = await approvedRig({ steps: [['{ measure: psu.rail }']] })
    const unjudged = async () => (await call('gate.review')).cautions.filter((each) => each.includes('cannot pass'))
    expect(await unjudged()).toEqual([expect.stringContaining('TEST-001')])
    write({ 'outputs/REPORT.md': report([['{ measure: psu.rail }'], [RAIL]]) })
    expect(await unjudged()).toEqual([])
  })

  test('does not calculate from a missing or an earlier reading', async () => {
    const readings = ['0.2', '']
    const each = '[{ measure: psu.current, as: i }, { calc: "1 / i", expect: at least 1 }]'
    const steps = [[`{ sweep: psu.voltage, values: [1 V, 2 V], on_fail: continue, each: ${each} }`]]
    const { run } = await approvedRig({ steps, replies: { 'MEAS:CURR?': () => readings.shift() } })
    expect(readingsOf(await run()).map(({ value }) => value)).toEqual([0.2, 5, null, null])
  })

  test("keeps a device's text out of a spreadsheet's formulas", async () => {
    const { run, read } = await approvedRig({
      steps: [['{ measure: psu.output_state }']],
      replies: { 'OUTP?': '=cmd|calc' },
    })
    const csv = read((await run()).artifacts[0])
    expect(csv).toContain(",'=cmd|calc,")
    expect(csv).not.toContain(',=')
  })

  test('is rehearsed with no approval and no contact, and turns nothing PASS', async () => {
    const { run, psu, requirement, read } = await rig()
    expect(await run({ rehearse: true })).toMatchObject({ verdict: 'PASS', simulated: true, bench: 'IDLE' })
    expect(psu.received).toEqual([])
    expect(await requirement()).toMatchObject({ status: 'UNTESTED', passedInSimulation: 'E001' })
    expect(read('records/RECORDS.md')).toContain('Kind / scope: simulation')
  })

  test("meets bench.yaml's limits in a rehearsal too", async () => {
    const { run } = await rig({ steps: [['{ set: psu.voltage, to: 13 V }']] })
    await expect(run({ rehearse: true })).rejects.toMatchObject({ code: 'refused' })
  })
})
