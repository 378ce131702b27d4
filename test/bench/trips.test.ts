import { expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { LAN_PROFILE, serveOnLan, supplyOnLan } from '../support/lan'
import { open, until } from '../support/rig'
import { approvedBench, device, HOLD, layOutBench, ON, RAIL } from './workspace'

const OVEN = `version: 1\nprotocol: lines\ntimeout: 2 s\nidentity: { query: "*IDN?", expect: OVEN }\noperations:\n  temperature: { class: read, query: "TEMP?", unit: °C }\nsafe: none\n`
const TRIP = '{ watch: oven.temperature, expect: at most 60 °C, every: 20 ms, max_gap: 5 s }'

async function watched({ trips = TRIP, psu: more = '', ...contents } = {}, terms = {}) {
  const psu = await supplyOnLan()
  const truth = { celsius: '25' }
  const oven = await serveOnLan((line) => (line === '*IDN?' ? 'OVEN' : truth.celsius))
  const devices = { psu: device(psu, more), oven: device(oven, '', './oven.yaml') }
  const owner = await approvedBench({ devices, trips, files: { 'oven.yaml': OVEN }, ...contents }, terms)
  const heat = async (celsius) => {
    await until(() => psu.output.on)
    truth.celsius = celsius
    await until(() => !psu.output.on)
  }
  return { psu, oven, truth, heat, ...owner }
}

test('a trip that holds is in the record, with what it read', async () => {
  const { run, read, oven, call } = await watched()
  expect((await call('gate.review')).trips).toMatchObject([{ watch: 'oven.temperature', everyMs: 20, maxGapMs: 5000 }])
  expect(oven.received).toEqual([])
  expect(await run()).toMatchObject({ verdict: 'PASS', trips: [{ min: 25, max: 25, fired: null }] })
  expect(read('records/RECORDS.md')).toMatch(/oven\.temperature.*at most 60 °C/)
})

test.each([
  ['a wait', [[...ON, HOLD]]],
  ['a prompt', [ON, 'Look at it.']],
  ['a capture', [[...ON, '{ capture: psu.rail, every: 20 ms, for: 10 min }']]],
  [
    'a command',
    [[...ON, `{ run: [${JSON.stringify(process.execPath)}, -e, "setTimeout(() => {}, 1e6)"], devices: [] }`]],
  ],
])('a breach in %s runs the safe lists, and is recorded', async (_, steps) => {
  const { start, ended, heat, ledger, read, requirement } = await watched({ steps }, { leases: true })
  await start({ attended: true })
  await heat('61.5')
  const run = await ended()
  expect(run).toMatchObject({ bench: 'SAFE', ending: { detail: expect.stringContaining('read 61.5 °C') } })
  expect([run.verdict, (await requirement()).status]).not.toContain('PASS')
  expect((await ledger()).filter(({ type }) => type === 'trip')).toMatchObject([{ watch: 'oven.temperature' }])
  expect(read('records/RECORDS.md')).toContain('61.5 °C')
})

test.each([
  ['silence', undefined, /no good reading/],
  ['nonsense', 'ERR', /no good reading/],
  ['an overload', '9.9E37', /overload/],
])('%s trips too, in work by hand', async (_, celsius, cause) => {
  const { call, heat, bench, read } = await watched({ trips: TRIP.replace('5 s', '1 s') })
  await call('panel.set', { device: 'psu', operation: 'output', value: 'on' })
  await heat(celsius)
  await expect
    .poll(bench)
    .toMatchObject({ state: 'SAFE', trips: [{ fired: { detail: expect.stringMatching(cause) } }] })
  await expect.poll(() => read('records/RECORDS.md')).toMatch(cause)
})

test('nothing is switched on while a trip is broken', async () => {
  const { run, truth, psu } = await watched()
  truth.celsius = '80'
  expect((await run()).ending.detail).toContain('read 80 °C')
  expect(psu.writes()).toEqual([])
})

test('a trip can read the very supply that the steps drive', async () => {
  const { run } = await watched({
    trips: '{ watch: psu.temperature, expect: at most 60 °C, every: 10 ms, max_gap: 5 s }',
    steps: [[...ON, '{ wait: 100 ms }', ...Array(30).fill(RAIL)]],
    profile: LAN_PROFILE,
  })
  const ended = await run()
  expect([ended.verdict, ended.trips[0].readings > 1, ended.trips[0].max]).toEqual(['PASS', true, 25])
})

const OWN = '{ watch: psu.rail, expect: at most 4 V, every: 10 min, max_gap: 20 min }'

test.each([
  ['at its end', [ON], undefined],
  ['before its shutdown', [ON], [['{ set: psu.output, to: off }']]],
  ["by a step's own reading", [[...ON, '{ measure: psu.rail }', '{ set: psu.output, to: off }']], undefined],
])('a run that is shorter than one period is judged %s', async (_, steps, shutdown) => {
  const { run } = await watched({ trips: OWN, steps, shutdown })
  const ended = await run()
  expect([ended.verdict, ended.bench, ended.trips[0].fired?.detail]).toEqual([
    'INCONCLUSIVE',
    'SAFE',
    expect.stringContaining('read 5 V'),
  ])
})

test('a supply that was switched on by hand goes off when it breaks its own trip', async () => {
  const { run, psu } = await watched({ trips: OWN })
  Object.assign(psu.output, { on: true, volts: 9 })
  expect([(await run()).bench, psu.writes(), psu.output.on]).toEqual(['SAFE', ['OUTP OFF'], false])
})

test('an approval that only reads, and leaves the sensor out, neither trips nor ends the watch', async () => {
  const { run, approve, heat, psu, oven } = await watched({ psu: 'finish: [{ set: output, to: on }]' })
  await run()
  await approve({ classes: ['read'], devices: ['psu'] })
  oven.received.length = 0
  await until(() => oven.received.length > 6)
  expect(psu.output.on).toBe(true)
  await heat('70')
})

test('the approval gives the unit of a bare limit, and says when a setting is watched', async () => {
  const { call } = await watched({ trips: '{ watch: psu.voltage, expect: at most 6 }' })
  expect((await call('gate.review')).trips).toMatchObject([{ limit: { text: 'at most 6 V' }, isSetting: true }])
})

test('a lease that would take the watched instrument is refused, with the reason', async () => {
  const { call, oven } = await watched({}, { leases: true })
  await expect(call('lease.open', { devices: ['oven'] })).rejects.toMatchObject({
    code: 'refused',
    message: expect.stringContaining('reads oven.temperature for a trip'),
  })
  expect(oven.received).toEqual([])
})

test('what a finish list leaves on is watched while Benchgate is open, and the approval says so', async () => {
  const { run, call, heat, bench } = await watched({ psu: 'finish: [{ set: output, to: on }]' })
  expect(JSON.stringify((await call('gate.review')).unwatched)).toMatch(/psu.*finish list|finish list.*psu/)
  expect(await run()).toMatchObject({ verdict: 'PASS', bench: 'LIVE' })
  await heat('70')
  await expect.poll(bench).toMatchObject({ state: 'SAFE' })
})

test("Live's limit is saved as a trip, which needs approval", async () => {
  const { call, read, state, approve } = await watched({ trips: '' })
  await call('monitor.watch', { device: 'oven', poll: { operations: ['temperature'], every: '200 ms' } })
  await call('monitor.limit', { device: 'oven', channel: 'temperature', limit: 'at most 55 °C', trips: true })
  await call('monitor.saveTrip', { device: 'oven', channel: 'temperature' })
  expect(read('bench.yaml')).toMatch(/trips:\n.*watch: oven.temperature, expect: at most 55 °C, every: 200 ms/)
  expect((await state()).gate.grant.status).toBe('changed')
  await approve()
  expect((await state()).bench.trips).toMatchObject([{ watch: 'oven.temperature', limit: { max: 55 }, status: 'idle' }])
})

test('an approval that leaves out the watched device or its class is refused', async () => {
  const { approve } = await watched()
  await expect(approve({ devices: ['psu'] })).rejects.toThrow(/oven/)
  await expect(approve({ classes: ['write', 'actuate'] })).rejects.toThrow(/read/)
})

test.each([
  ['{ watch: psu.heat, expect: at most 60 °C }', /heat/],
  ['{ watch: psu.output, expect: at most 1 }', /cannot read psu.output/],
  ['{ watch: psu.temperature, expect: at most 60 V }', /°C/],
  ['{ watch: psu.temperature, expect: 60 °C }', /exactly 60 °C/],
  ['{ watch: psu.temperature }', /expect/],
  ['{ watch: psu.temperature, expect: at most 60 °C, every: 2 s, max_gap: 1 s }', /between two readings/],
])('%s is a fault that check names, with its line', async (trips, cause) => {
  const laid = layOutBench({ devices: { psu: device({ connection: 'tcp: "127.0.0.1:9"' }) }, trips })
  const { failure } = (await (await open(laid.root, laid.home)).state()).gate
  expect(failure).toMatchObject({ message: expect.stringMatching(cause), source: { file: 'bench.yaml', line: 4 } })
})

test('the command line ends a tripped run with a failure, and says why', async () => {
  const owner = await watched({ steps: [[...ON, HOLD]] })
  await owner.workspace.close('closed')
  const { exited } = commandLine(owner).start('run')
  await owner.heat('99')
  const { code, stdout } = await exited
  expect([code === 0, stdout]).toEqual([false, expect.stringMatching(/read 99 °C[^]*Bench: SAFE/)])
})
