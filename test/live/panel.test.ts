import { writeFileSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { approvedRig, open, rig, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { PROFILE } from '../support/supply'

const set = (bench, operation, value) => bench.call('panel.set', { device: 'psu', operation, value })
const read = (bench, operation?) => bench.call('panel.read', { device: 'psu', operation })
const POWERED = ['VOLT 5', 'OUTP ON']

async function powered(layout?, terms?) {
  const bench = await approvedRig(layout, terms)
  await set(bench, 'voltage', '5000 mV')
  await set(bench, 'output', 'on')
  return bench
}

test('the panel sets, switches and reads, and Release runs the safe list', async () => {
  const bench = await powered()
  await read(bench)
  const { panel } = await bench.state()
  expect(panel.status).toBe('driving')
  expect(panel.readings['psu.rail']).toMatchObject({ value: 3.301, unit: 'V' })
  expect(panel.readings['psu.voltage']).toMatchObject({ value: 5, unit: 'V' })

  await bench.call('panel.release')
  expect(bench.psu.writes()).toEqual([...POWERED, 'OUTP OFF'])
  expect(await bench.state()).toMatchObject({ bench: { state: 'SAFE' }, panel: { status: 'idle', open: [] } })
  expect((await bench.state()).panel.readings).toEqual({})
})

test('an operation with no value is done on request, and never by reading', async () => {
  const profile = PROFILE.replace('safe:', '  zero: { class: actuate, query: "ZERO?" }\nsafe:')
  const bench = await approvedRig({ files: { 'profiles/ps30.yaml': profile }, replies: { 'ZERO?': '1' } })
  await read(bench)
  await expect(read(bench, 'zero')).rejects.toThrow('cannot be read')
  expect(bench.psu.received).not.toContain('ZERO?')
  await bench.call('panel.do', { device: 'psu', operation: 'zero' })
  expect(bench.psu.received).toContain('ZERO?')
  expect((await bench.state()).bench.state).toBe('LIVE')
})

test('a value outside its limit, ambiguous or in another unit is not sent', async () => {
  const bench = await approvedRig({}, { limits: { psu: { voltage: '0 V to 6 V' } } })
  await expect(set(bench, 'voltage', '6.1')).rejects.toMatchObject({ code: 'refused' })
  for (const typed of ['1,234', '2 A', '5; OUTP ON']) {
    await expect(set(bench, 'voltage', typed)).rejects.toMatchObject({ code: 'input' })
  }
  await expect(set(bench, 'output', 'maybe')).rejects.toMatchObject({ code: 'input' })
  expect(bench.psu.received).toEqual([])
  expect((await bench.call('live.survey')).devices[0].controls[0].limit).toBe('0 V to 6 V')
  await set(bench, 'voltage', '3,3')
  expect(bench.psu.writes()).toEqual(['VOLT 3.3'])
})

test('with no approval, a changed candidate or one confined to a section, nothing is opened', async () => {
  const bench = await rig()
  await expect(read(bench)).rejects.toThrow('No approval stands')
  await bench.approve({ sections: ['Validation'] })
  await expect(read(bench)).rejects.toThrow('only some sections')
  await bench.approve({ classes: ['read'] })
  await expect(set(bench, 'voltage', '1')).rejects.toThrow('needs the class "write"')
  bench.write({ 'driver.py': 'print(2)\n' })
  await expect(read(bench)).rejects.toThrow('has changed')
  expect(bench.psu.received).toEqual([])
  expect((await bench.ledger()).filter(({ type }) => type === 'refusal')).toHaveLength(4)
})

test('a used-up approval refuses the panel', async () => {
  const bench = await approvedRig({}, { uses: 1 })
  await bench.run()
  const before = [...bench.psu.received]
  await expect(read(bench)).rejects.toThrow('used up')
  expect(bench.psu.received).toEqual(before)
})

test('a bench that was left armed by a crash refuses the panel', async () => {
  const bench = await powered()
  const home = scratch()
  // This writes the ledger's head now, and not in the middle of the copy.
  await bench.call('ledger.verify')
  await cp(bench.home, home, { recursive: true, filter: (file) => !/(owner\.json|\.sock|\.lock)$/.test(file) })
  await bench.workspace.close('closed')
  const before = [...bench.psu.received]
  await expect(read(await open(bench.root, home))).rejects.toThrow('ended with the bench armed')
  expect(bench.psu.received).toEqual(before)
})

test('after the candidate changes under a driven panel, only the safe list goes out', async () => {
  const bench = await powered()
  writeFileSync(path.join(bench.root, 'driver.py'), 'print(2)\n')
  await expect(set(bench, 'voltage', '6')).rejects.toThrow('has changed')
  await bench.call('panel.release')
  expect(bench.psu.writes()).toEqual([...POWERED, 'OUTP OFF'])
})

test.each([
  ['bench.stop', {}],
  ['gate.revoke', {}],
  ['panel.release', {}],
  ['bench.leave', { cause: 'closed' }],
])('%s makes the bench safe, and what was queued never goes out', async (method, params) => {
  const bench = await powered({ replies: { 'MEAS:CURR?': () => {} } })
  const queued = Promise.allSettled([read(bench, 'current'), set(bench, 'voltage', '9'), set(bench, 'output', 'on')])
  await until(() => bench.psu.received.includes('MEAS:CURR?'))
  await bench.call(method, params)
  expect((await queued).map(({ status }) => status)).toEqual(['rejected', 'rejected', 'rejected'])
  expect(bench.psu.writes()).toEqual([...POWERED, 'OUTP OFF'])
  expect(await bench.state()).toMatchObject({ bench: { state: 'SAFE' }, panel: { status: 'idle' } })
})

test('an expiry ends the panel, also when the last run was a rehearsal', async () => {
  const bench = await rig()
  await bench.run({ rehearse: true })
  await bench.approve({ expiresInMs: 60_000 })
  await set(bench, 'output', 'on')
  const now = Date.now
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 60_000)
  onTestFinished(() => clock.mockRestore())
  await until(async () => (await bench.state()).bench.state === 'SAFE')
  expect(bench.psu.writes()).toEqual(['OUTP ON', 'OUTP OFF'])
})

test('a panel that has only read gives way to an approval and to a run', async () => {
  const bench = await approvedRig()
  await read(bench, 'rail')
  await bench.approve()
  await read(bench, 'rail')
  expect((await bench.run()).verdict).toBe('PASS')
  expect(bench.psu.writes()).toEqual([...POWERED, 'OUTP OFF'])
})

test('a panel that has driven holds off a run and says what to do, but not a shutdown', async () => {
  const bench = await powered({ shutdown: [['{ set: psu.voltage, to: 0 V }']] })
  await expect(bench.start()).rejects.toMatchObject({ code: 'busy', next: expect.stringContaining('Press Release') })
  expect(bench.psu.state.on).toBe(true)
  for (const again of [true, false]) {
    await bench.run({ procedure: 'shutdown', attended: true })
    expect(bench.psu.state).toEqual({ on: false, voltage: '0' })
    if (again) await set(bench, 'output', 'on')
  }
})

test('the panel is refused while a run has the bench', async () => {
  const bench = await approvedRig({ steps: ['Connect the leads.'] })
  await bench.start({ attended: true })
  await expect(set(bench, 'output', 'on')).rejects.toThrow('A run is under way')
  expect(bench.psu.received).toEqual([])
})

test('a reading that fails takes the place of the last good one, and the others are still read', async () => {
  const bench = await approvedRig()
  await read(bench)
  bench.psu.overrides['MEAS:VOLT?'] = '9.9e37'
  bench.psu.overrides['MEAS:CURR?'] = '0.5'
  await read(bench)
  expect((await bench.state()).panel.readings).toMatchObject({
    'psu.rail': { value: null, verdict: 'INCONCLUSIVE' },
    'psu.current': { value: 0.5 },
  })
})
