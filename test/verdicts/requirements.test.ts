import { expect, onTestFinished, test, vi } from 'vitest'
import { Ledger } from '../../src/main/ledger/ledger'
import { Journal } from '../../src/main/procedure/journal'
import { ON, RAIL } from '../bench/workspace'
import { LAN_PROFILE } from '../support/lan'
import { open, readingsOf, report, STATE } from '../support/rig'
import { tested } from './project'

const DONE = { kind: 'done' }

test('readings with no limit are recorded, and pass no requirement', async () => {
  const { run, requirement, read } = await tested({ steps: [[...ON, '{ measure: psu.rail }']] })
  await run()
  expect(await requirement()).toMatchObject({ status: 'UNTESTED', note: expect.stringContaining('none has a limit') })
  expect(read('STATE.md')).toContain('| UNTESTED |')
})

test.each([
  ['measured', [[...ON, RAIL]], [], ''],
  ['stated', ['Run `python check.py` (REQ-001).'], [DONE], 'stated by the operator'],
  [
    'stated',
    [['{ ask: Rail?, unit: V, as: v }', '{ calc: v * 2, unit: V, expect: at most 11 V }']],
    [{ kind: 'reading', text: '5' }],
    'stated by the operator',
  ],
  ['both', ['Look at the lamp (REQ-001).', [...ON, RAIL]], [DONE], 'in part stated by the operator'],
])('a PASS says that it is %s, wherever it shows', async (by, steps, answers, words) => {
  const { walk, requirement, read, exported, preview } = await tested({ steps })
  await walk(answers)
  expect(await requirement()).toMatchObject({ status: 'PASS', basis: 'verified', by })
  expect([(await preview()).rows[0].basis, await exported('html')]).toEqual([
    words || by,
    expect.stringContaining(`(${words || by})`),
  ])
  for (const text of [read('STATE.md'), await exported('junit')])
    expect(/\(([^()]*operator)\)/.exec(text)?.[1] ?? '').toBe(words)
})

test('neither a rehearsal nor a clock that is put back stands in for a real FAIL', async () => {
  const { run, board, requirement, exported } = await tested({
    profile: LAN_PROFILE.replace('"MEAS:VOLT?", unit: V', '"MEAS:VOLT?", unit: V, sim: 5').replace(
      '"OUTP?"',
      '"OUTP?", sim: 0',
    ),
  })
  await run()
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() - 86_400_000 })
  onTestFinished(() => void vi.useRealTimers())
  board.volts = 4
  const failed = await run()
  expect((await run({ rehearse: true })).verdict).toBe('PASS')
  expect((await requirement()).status).toBe('FAIL')
  const junit = await exported('junit')
  expect([junit.includes(`validation ${failed.id}"`), junit.includes('simulation')]).toEqual([true, false])
})

test('an older PASS does not stand when the disk was full at the FAIL', async () => {
  const { run, board, psu, requirement, workspace, root, home } = await tested()
  await run()
  board.volts = 4
  const measure = psu.quirk
  const full = () => Promise.reject(Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' }))
  psu.quirk = (line, say) => {
    if (line === 'MEAS:VOLT?') {
      vi.spyOn(Ledger.prototype, 'append').mockImplementation(full)
      vi.spyOn(Journal.prototype, 'add').mockImplementation(() => {})
      vi.spyOn(Journal, 'conclude').mockImplementation(full)
    }
    return measure(line, say)
  }
  onTestFinished(() => void vi.restoreAllMocks())
  expect(await run()).toMatchObject({ verdict: 'FAIL', recordError: expect.any(String) })
  expect((await requirement()).status).toBe('FAIL')
  await workspace.close('closed')

  vi.restoreAllMocks()
  const { project } = await (await open(root, home)).state()
  expect([project.requirements[0].status === 'PASS', project.signOff.findings.length]).toEqual([false, 1])
})

const TWO = `${STATE}| REQ-002 | Cool | TEST-010 | UNTESTED | |\n`
const heat = (keys) => `{ measure: psu.temperature, expect: at most 20 °C, ${keys} }`

test.each([
  ['after the rail', [RAIL, heat('requirement: REQ-002')], 'PASS'],
  ['by a part of its test', [RAIL, heat('requirement: TEST-010A')], 'PASS'],
  ['and lets the step go on', [heat('requirement: REQ-002, on_fail: continue'), RAIL], 'PASS'],
  ['and ends the step before the rail', [heat('requirement: REQ-002'), RAIL], 'UNTESTED'],
  [
    'and ends a sweep',
    [`{ sweep: psu.current, values: [1 A, 2 A], each: [${RAIL}, ${heat('requirement: REQ-002')}] }`],
    'UNTESTED',
  ],
])('a reading that names its requirement fails that alone, %s', async (_, readings, rail) => {
  const { run, project } = await tested({ steps: [[...ON, ...readings]], files: { 'STATE.md': TWO } })
  await run()
  expect((await project()).requirements.map(({ status }) => status)).toEqual([rail, 'FAIL'])
})

test("and the step's other readings do not fail it", async () => {
  const cool = heat('requirement: REQ-002').replace('20 °C', '30 °C')
  const { run, project, board } = await tested({ steps: [[...ON, cool, RAIL]], files: { 'STATE.md': TWO } })
  board.volts = 4
  await run()
  expect((await project()).requirements.map(({ status }) => status)).toEqual(['FAIL', 'PASS'])
})

test('TEST-010A bears on TEST-010, and TEST-0101 does not', async () => {
  const files = { 'STATE.md': TWO, 'outputs/REPORT.md': report(['Look (TEST-010A).', 'Listen (TEST-0101).']) }
  const { project } = await tested({ files })
  const { requirements, procedures } = await project()
  expect(requirements[1].steps).toEqual([procedures.validation.steps[0].key])
})

test.each([
  [['Look (REQ-001).'], 'UNTESTED'],
  [['Look (REQ-001).', [...ON, RAIL]], 'PASS'],
])('a step that is not applicable earns nothing, and spoils nothing: %j', async (steps, status) => {
  const { walk, project } = await tested({ steps })
  await walk([{ kind: 'not-applicable', reason: 'No lamp is fitted.' }])
  expect((await project()).requirements[0]).toMatchObject({ status, note: expect.stringContaining('not applicable') })
})

test.each([
  ['a mistyped requirement', [heat('requirement: REQ-011')], 'names REQ-011, which no requirement has'],
  [
    'the spread of a name that is no series',
    ['{ measure: psu.rail, as: v }', '{ measure: psu.rail, as: v }', '{ calc: max(v) - min(v), unit: V }'],
    '"v" is a single value',
  ],
])('%s is refused before any approval', async (_, actions, message) => {
  await expect(tested({ steps: [actions] })).rejects.toMatchObject({
    message: expect.stringContaining(message),
    source: { file: 'outputs/REPORT.md' },
  })
})

test("in a loop, a statistic of samples is that point's ripple", async () => {
  const each = '[{ measure: psu.rail, samples: 4, as: v }, { calc: max(v) - min(v), unit: V, as: ripple }]'
  const { run, psu } = await tested({
    steps: [[`{ repeat: 2, each: ${each} }`, '{ calc: max(v) - min(v), unit: V, as: drift }']],
  })
  const volts = [3, 4, 3, 4, 5, 7, 5, 7]
  psu.quirk = (line) => (line === 'MEAS:VOLT?' ? String(volts.shift()) : undefined)
  expect(readingsOf(await run()).map(({ value }) => value)).toEqual([3.5, 1, 6, 2, 2.5])
})

test('a formula of constants earns nothing', async () => {
  const { run, requirement } = await tested({ steps: [['{ calc: "3.3", unit: V, expect: 3.3 V ± 2 % }']] })
  await run()
  expect((await requirement()).status).toBe('UNTESTED')
})

test('a set-up that did not hold through a sweep earns no requirement that its readings name', async () => {
  const reading = '{ measure: psu.temperature, expect: at most 30 °C, requirement: REQ-002 }'
  const sweep = `{ sweep: psu.current, values: [1 A, 2 A], each: [${reading}] }`
  const profile = LAN_PROFILE.replace('"OUTP {value}",', '"OUTP {value}", readback: "OUTP?",')
  const { run, project, psu } = await tested({ steps: [[...ON, sweep, RAIL]], profile, files: { 'STATE.md': TWO } })
  psu.quirk = (line) => void (line === 'TEMP?' && (psu.output.on = false))
  await run()
  expect((await project()).requirements.map(({ status }) => status)).toEqual(['UNTESTED', 'UNTESTED'])
})
