import { spawn } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { parseSetup } from '../../src/main/instruments/setup'
import { blockFaults } from '../../src/main/procedure/plan'
import { commandLine } from '../support/cli'
import { serveInstrument } from '../support/instrument'
import { approvedRig, POWER_ON } from '../support/rig'

const BOARD = `version: 1
protocol: lines
timeout: 2 s
identity: { query: ID?, expect: WIDGET }
operations:
  sn: { class: read, query: SN? }
  led: { class: actuate, send: "LED {value}", readback: LED?, values: { on: "1", off: "0" } }
  gain: { class: write, send: "GAIN {value}", readback: GAIN?, save: true }
safe: [{ set: led, to: off }]
`
const RAIL = '{ measure: psu.rail, as: rail, expect: { by_variant: { 3v3: 3.3 V ± 2 %, 5v: 5 V ± 2 % } } }'
const LIGHT = '{ set: board.led, to: on }'

/** A supply, and a fixture whose boards all give one identity unless a test says otherwise. */
async function fixture(steps, more = {}) {
  const board = { id: 'WIDGET,1.0', sn: '0001', led: '0', gain: '1' }
  const port = serveInstrument((line) => {
    const [word, value] = line.toLowerCase().split(' ')
    if (value) board[word] = value
    return value ? undefined : board[word.slice(0, -1)]
  })
  onTestFinished(() => port.close())
  const bench = `  board:\n    profile: ./board.yaml\n    serial: { path: ${port.path} }\n    under_test: { serial_number: sn }\n`
  const made = await approvedRig({ steps, bench, files: { 'board.yaml': BOARD }, ...more })
  return { ...made, board, port, next: (sn, other = {}) => Object.assign(board, { sn, led: '0', ...other }) }
}

test('one approval tests a lot, and each wrong board, number and variant is refused', async () => {
  const { run, start, next, port, psu, call, state, read, write } = await fixture([[...POWER_ON, LIGHT, RAIL]])
  const unit = { lot: 'L1', variant: '3v3' }
  expect((await call('gate.review')).variants).toEqual({
    names: ['3v3', '5v'],
    differences: [{ step: 1, what: 'rail: expect', values: ['3.3 V ± 2 %', '5 V ± 2 %'] }],
  })
  await expect(start({ lot: 'L1' })).rejects.toThrow('this run names none')
  await expect(start({ ...unit, variant: '12v' })).rejects.toThrow('no variant "12v"')
  expect(psu.received).toEqual([])

  expect(await run(unit)).toMatchObject({ verdict: 'PASS', serial: '0001', bench: 'SAFE' })
  await expect(start({ ...unit, lot: 'l1' })).rejects.toThrow('There is a lot "L1" already')
  next('0002', { id: 'WIDGET,1.1' })
  psu.overrides['MEAS:VOLT?'] = '3.1'
  expect(await run({ ...unit, serial: '0002' })).toMatchObject({ verdict: 'FAIL' })
  delete psu.overrides['MEAS:VOLT?']
  const retest = await run(unit)

  port.received.length = 0
  const wrong = await run({ ...unit, serial: '0003' })
  expect(wrong).toMatchObject({ verdict: 'INCONCLUSIVE', serial: null, ending: { cause: 'refused' }, bench: 'SAFE' })
  expect(wrong.ending.detail).toContain('board says that it is unit "0002", but this run is of unit "0003"')
  next('FFFFFFFF')
  expect((await run(unit)).ending.detail).toContain('names no unit')
  next('0003')
  psu.overrides['*IDN?'] = 'ACME,PS30,9999999,1.0'
  expect((await run(unit)).ending.detail).toContain('psu is another unit')
  expect(port.received.filter((line) => !line.endsWith('?'))).toEqual([])

  expect(await call('lots.read')).toMatchObject({
    name: 'L1',
    unitCount: 2,
    yield: 1,
    firstPassYield: 0.5,
    notCounted: { noSerial: 3 },
    causes: [{ cause: 'rail too low', units: 1, notPassed: 0 }],
  })
  const { signOff, requirements } = (await state()).project
  expect(signOff.findings.map(({ text }) => text)).toContain('No unit of the variant 5v has passed.')
  expect(requirements[0].status).not.toBe('FAIL')

  const { files } = await call('evidence.export', { format: ['html', 'units'], scope: { of: 'lot', name: 'L1' } })
  expect(read(files[0].path)).toMatch(/First-pass yield<\/dt><dd>50 %.*rail too low.*<svg/s)
  expect(read(files[1].path)).toMatch(/\nL1,0001,3v3,PASS,true,1,.*,3.301\nL1,0002,3v3,PASS,false,2,/)
  write({ [`outputs/runs/${retest.id}/run.json`]: '{}' })
  expect(await call('lots.read')).toMatchObject({ passed: 1, failed: 1 })
})

test('a board that fails before it gives its number fails no other unit', async () => {
  const { run, psu, requirement, call } = await fixture([[...POWER_ON, RAIL]])
  await run({ lot: 'L1', variant: '3v3' })
  psu.overrides['MEAS:VOLT?'] = '0'
  expect(await run({ lot: 'L1', variant: '3v3' })).toMatchObject({ verdict: 'FAIL', serial: null })
  expect(await requirement()).toMatchObject({ status: 'FAIL', passesOnOtherUnits: true })
  expect((await call('lots.read')).notes.join(' ')).toContain('of which 1 did not pass')
})

test('a board that is changed in a run earns nothing, and no other board clears its output', async () => {
  const made = await fixture([[LIGHT], 'Look at it.', ['{ set: board.gain, to: 2 }', ...POWER_ON, RAIL]])
  const { start, prompt, answer, ended, next, board, call } = made
  await start({ attended: true, variant: '3v3' })
  await prompt()
  next('0002')
  await answer({ kind: 'done' })
  expect(await ended()).toMatchObject({ verdict: 'INCONCLUSIVE', serial: '0001', bench: 'UNCONFIRMED' })
  expect(board.gain).toBe('1')
  expect((await call('bench.stop')).state).toBe('UNCONFIRMED')
  await expect(start({ variant: '3v3' })).rejects.toThrow('not known to be safe')

  await start({ attended: true, variant: '3v3', confirmUnsafe: true })
  await answer({ kind: 'done' })
  expect(await ended()).toMatchObject({ verdict: 'PASS', serial: '0002', bench: 'UNCONFIRMED' })
  const devices = (await call('bench.stop')).devices.map(({ name }) => name)
  expect((await call('bench.confirm', { operator: 'O', devices })).state).toBe('SAFE')
})

test('a board that is changed while only a meter reads it is refused, and one with no power is not', async () => {
  const steps = [
    ['{ measure: board.gain }', ...POWER_ON],
    ['{ ask: Is the probe on?, expect: yes }', RAIL],
  ]
  const { start, prompt, answer, ended, next } = await fixture(steps)
  const swapFor = async (sn) => {
    next('0001')
    await start({ attended: true, variant: '3v3' })
    await prompt()
    next(sn)
    await answer({ kind: 'yes-no', yes: true })
    return ended()
  }
  expect(await swapFor(undefined)).toMatchObject({ verdict: 'PASS', serial: '0001' })
  const swapped = await swapFor('0002')
  expect([swapped.verdict, swapped.ending.detail]).toEqual(['INCONCLUSIVE', expect.stringContaining('unit "0002"')])
})

test('a retest as another variant hides no failure, and each variant has its own trend', async () => {
  const marginal = '{ measure: psu.current, expect: at most 1 A, warn: at most 0.1 A }'
  const { run, call, state } = await fixture([[...POWER_ON, LIGHT, marginal, RAIL]])
  await run({ lot: 'L1', variant: '5v' })
  await run({ lot: 'L1', variant: '3v3' })
  const lot = await call('lots.read', { readings: 'first' })
  expect(lot.variants).toMatchObject([
    { variant: '5v', failed: 1, firstPassYield: 0 },
    { variant: '3v3', passed: 1, firstPassYield: 0 },
  ])
  expect(lot.measurements.at(-1)).toMatchObject({ name: 'rail', variant: '5v', failed: 1 })
  expect(lot.notes[0]).toContain('more than one variant')
  const { project, gate } = await state()
  expect(project.signOff.findings[0]).toMatchObject({
    text: expect.stringContaining('as variant 5v'),
    passedSince: false,
  })
  expect((await call('evidence.trends')).trends.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['rail (5v)', 'rail (3v3)']),
  )
  const { limitations } = await call('project.previewSignOff', { candidate: gate.candidate, operator: 'O' })
  expect(limitations).toContain('marginal passes: psu.current of unit 0001 (E001), psu.current of unit 0001 (E002).')
})

test("a rollback puts no board's settings on another", async () => {
  const steps = [['{ set: board.gain, to: 5 }', '{ measure: psu.rail, expect: at least 9 V }']]
  const { run, next, board } = await fixture(steps, { rollback: [['{ set: psu.voltage, to: 0 V }']] })
  await run()
  next('0002', { gain: '2' })
  await run()
  next('0003', { gain: '3' })
  expect((await run({ procedure: 'rollback' })).ending.cause).toBe('refused')
  expect(board.gain).toBe('3')
  next('0002', { gain: '5' })
  expect((await run({ procedure: 'rollback' })).verdict).toBe('PASS')
  expect(board.gain).toBe('2')
})

test('one command tests a unit for each line, and queues none', async () => {
  const made = await fixture([[...POWER_ON, RAIL]])
  const args = [path.join(ROOT, 'bin', 'benchgate.js'), ...'run --each --lot L1 --variant 3v3 --json'.split(' ')]
  const child = spawn(process.execPath, args, { cwd: made.root, env: { BENCHGATE_HOME: made.home } })
  onTestFinished(() => void child.kill('SIGKILL'))
  let said = ''
  child.stderr.on('data', (bytes) => (said += bytes))
  const results = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const scan = async (text) => (child.stdin.write(text), JSON.parse((await results.next()).value))

  expect(await scan(' 0001\t\r\n0001\r\n0002\r\n')).toMatchObject({ serial: '0001', lot: 'L1', verdict: 'PASS' })
  made.next('0002')
  expect(await scan('0002\n')).toMatchObject({ serial: '0002', verdict: 'PASS' })
  child.stdin.end()
  expect(await once(child, 'close')).toEqual([1, null])
  expect(said).toMatch(/0001 was scanned twice.\n0002 was not tested/)
  expect((await commandLine(made).run('lot', '--json')).json).toMatchObject({ unitCount: 2, runCount: 2, yield: 1 })
})

const setupOf = (keys) =>
  parseSetup({
    bench: { file: 'bench.yaml', text: `version: 1\ndevices:\n  board: { profile: ./b.yaml, ${keys} }\n` },
    profiles: [{ reference: './b.yaml', text: BOARD }],
  })

test.each([
  ['serial: { path: COM4 }, under_test: { serial_number: led }', 'cannot give a serial number'],
  ['serial: { path: COM4 }, under_test: { serial_number: snn }', 'no operation "snn"'],
  ['serial: { path: COM4 }, under_test: sn', 'serial_number'],
  ['serial: { path: COM4 }, under_test: true, finish: [{ set: led, to: on }]', 'cannot be left running'],
  ['serial: { id: "2e8a:000a", serialNumber: E66 }, under_test: true', 'the next board will not have'],
])('bench.yaml with %s is refused', (keys, message) => expect(() => setupOf(keys)).toThrow(message))

const gain = (key, value) => `- { measure: board.gain, ${key}: ${value} }\n`
test.each([
  [
    gain('expect', '{ by_variant: { a: 1, b: 2 } }') + gain('warn', '{ by_variant: { a: 1 } }'),
    'nothing for the variant "b"',
  ],
  [gain('expect', '{ by_variant: { a: 1, b: 2 to 1 } }'), 'lower bound above'],
  [gain('expect', '{ by_variant: {} }'), 'a value for each variant'],
  [gain('as', '{ by_variant: { a: x } }'), 'Only expect, warn, to'],
  [gain('expect', '{ by_variant: { a: 1 } }'), 'Only a validation', 'shutdown'],
])('the block %s is refused', (yaml, message, kind = 'validation') => {
  const source = { file: 'REPORT.md', line: 1 }
  const { devices } = setupOf('serial: { path: COM4 }')
  expect(blockFaults([{ blocks: [{ yaml, source }], source }], devices, kind)[0].message).toContain(message)
})
