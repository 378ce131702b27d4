// A run that passes is not always a unit that passes.
import { expect, test } from 'vitest'
import { serialRefusal } from '../../src/main/gate/unit'
import { watchState } from '../../src/main/hosts/watch/state'
import { looksScanned } from '../../src/shared/scan'
import { ON, RAIL } from '../bench/workspace'
import { approvedLab } from '../labgrid/lab-bench'
import { commandLine } from '../support/cli'
import { fakeLabgrid } from '../support/labgrid/fake'
import { needs } from '../support/needs'
import { approvedRig, open, POWER_ON, readingsOf } from '../support/rig'
import { tested } from '../verdicts/project'

const UNJUDGED = '{ measure: psu.rail }'
const DOUBTED = { verdict: 'INCONCLUSIVE', detail: expect.stringContaining('Nothing was judged') }

test('a place where nothing was judged passes in no view, and not on the command line', async () => {
  const { call, allEnded, state, workspace, ...laid } = await approvedLab(fakeLabgrid, { steps: [[...ON, UNJUDGED]] })
  await call('places.run', { places: 'all' })
  expect(await allEnded()).toMatchObject([DOUBTED, DOUBTED])
  expect(watchState(await state(), Date.now()).places).toMatchObject([DOUBTED, DOUBTED])
  await workspace.close('closed')

  const { code, json } = await commandLine(laid).run('run', '--places', 'all', '--json')
  expect([code, json.places.map(({ verdict }) => verdict)]).toEqual([1, ['INCONCLUSIVE', 'INCONCLUSIVE']])
  const next = await open(laid.root, laid.home)
  expect(watchState(await next.state(), Date.now()).places).toMatchObject([DOUBTED, DOUBTED])
})

test(...needs('nor does such a unit pass one after another, with or without a lot', 'pty'), async () => {
  const { workspace, ...laid } = await approvedRig({ steps: [[...POWER_ON, UNJUDGED]] })
  await workspace.close('closed')
  for (const lot of [[], ['--lot', 'L1']]) {
    const session = commandLine(laid).onTerminal('run', '--each', '--unattended', ...lot)
    await session.type('Serial number', 'SN1\r')
    await session.type('Serial number (q ends)', 'q\r')
    expect(await session.exited).toBe(1)
    expect(session.screen()).toContain('===== SN1: INCONCLUSIVE (Nothing was judged')
  }
})

test("a unit's failure stands in its lot after a retest with no lot, and at sign-off after an edit", async () => {
  const made = await tested()
  for (const serial of ['A', 'B']) await made.run({ serial, lot: 'L1' })
  made.board.volts = 3
  await made.run({ serial: 'A' })
  await made.run({ serial: 'B', lot: 'L1' })
  expect(await made.call('lots.read', { lot: 'L1' })).toMatchObject({ failed: 2, runCount: 4 })
  const { path } = await made.call('evidence.export', { format: 'units', scope: { of: 'lot', name: 'L1' } })
  expect(made.read(path)).toMatch(/L1,A,,FAIL,false,2,psu.rail too low/)

  made.write({ 'notes.py': '' })
  made.board.volts = 5
  await made.approve()
  await made.run({ serial: 'C', lot: 'L2' })
  const findings = async () => (await made.project()).signOff.findings.map(({ text }) => text.split('.')[0])
  expect(await findings()).toEqual([])
  await made.run({ serial: 'A' })
  expect(await findings()).toEqual(['Unit B failed in step 1'])
  await expect(made.signOff()).rejects.toThrow('in this lot, on an earlier candidate')
  await made.signOff('Scrapped.')
  expect((await made.project()).signOff.validated).toBe(true)
})

test('a scanned label is no reading, unless it is typed with its unit', async () => {
  const made = await tested({ steps: [['{ ask: Insulation?, unit: MΩ, expect: at least 100 MΩ }']] })
  await made.start({ attended: true, serial: '20260005' })
  for (const text of ['20260005', '20260006'])
    await expect(made.answer({ kind: 'reading', text })).rejects.toThrow('looks like a scanned serial number')
  await made.answer({ kind: 'reading', text: '20260005 MΩ' })
  expect(readingsOf(await made.ended())).toMatchObject([{ value: 20260005 }])
})

test.each(['ERROR: unknown command', 'ERR 12', 'SN?', 'n/a', 'not set'])(
  'a board that says %j names no unit',
  (said) => {
    expect(serialRefusal('board', null, said)?.message).toContain('names no unit')
    expect(serialRefusal('board', null, 'TERRA-0042')).toBeNull()
  },
)

test('an export warns if its copy has changed the candidate, and makes no PDF', async () => {
  const made = await tested()
  await made.run()
  const cli = commandLine(made)
  expect((await cli.run('export', '--out', 'outputs/export/mine.html')).stdout).not.toContain('!')
  expect((await cli.run('export', '--out', 'board.html')).stdout).toContain('now part of the project')
  expect(await cli.run('export', '--out', 'lot.pdf')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no PDF'),
  })
})

test.each([
  ['00124', '00123', true],
  ['1002', '1001', true],
  ['4700', '1001', false],
  ['10.1', '1001', false],
  ['12', '12', false],
])('whether %s, typed for the unit %s, looks scanned', (text, serial, scanned) => {
  expect(looksScanned(text, serial)).toBe(scanned)
})

test('a step that a unit has failed cannot be said not to apply to it', async () => {
  const made = await tested({ steps: [[...ON, RAIL], 'Do the hipot test (REQ-001).'] })
  const leftOut = { kind: 'not-applicable', reason: 'No tester today.' }
  await made.walk([{ kind: 'failed' }], { serial: 'A' })
  expect((await made.walk([leftOut], { serial: 'B' })).verdict).toBe('PASS')
  await made.start({ attended: true, serial: 'A' })
  await expect(made.answer(leftOut)).rejects.toThrow('Unit A failed this step in E001')
  await made.answer({ kind: 'skip', reason: 'No tester today.' })
  expect((await made.ended()).verdict).toBe('INCONCLUSIVE')
})
